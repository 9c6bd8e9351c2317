#make_com#
org 100h
        mov byte [bx], '$'              ;= C6 07 24
        mov word [bx + 2], 5            ;= C7 47 02 05 00
        mov al, byte [200h]             ;= A0 00 02
        mov w. day, al                  ;= A2 12 01 ;! but only a byte is stored
        mov al, dword[si]               ;= 8A 84 13 01
day     db 0
dword   db 'a variable'
