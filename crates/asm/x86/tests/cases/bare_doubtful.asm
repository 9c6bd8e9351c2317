        mov si, table                   ;= 8B 36 04 01 ;! warning: this is read as the contents
table   dw 1
