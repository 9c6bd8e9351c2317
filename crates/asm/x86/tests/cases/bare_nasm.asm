; Only NASM lets a byte variable's name go into a 16-bit register.
org 100h
        mov dx, text                    ;= BA 03 01
text    db 'hi'
