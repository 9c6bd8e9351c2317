; What MASM's operands mean, and which encodings it picks.
data segment
count   db 1                            ;= 01
total   dw 'AB'                         ;= 42 41
table   dw 3 dup (7), 8                 ;= 07 00 07 00 07 00 08 00
text    db 'it''s', "$"                 ;= 69 74 27 73 24
near_to dw total, offset table + 2      ;= 01 00 05 00
far_to  dd table                        ;= 03 00 10 10
both    label word
        db 2 dup (1, 2 dup (?)), -200   ;= 01 00 00 01 00 00 38
        dd 1.5                          ;= 00 00 C0 3F
        dt -2.0                         ;= 00 00 00 00 00 00 00 80 00 C0
span    equ $ - count
data ends

extra segment
other   dw ?
extra ends

screen segment at 0b800h
        org 160
cell    dw ?
screen ends

code segment
        assume cs:code, ds:data, es:extra
start:  mov ax, data                    ;= B8 10 10
        mov ax, seg other               ;= B8 13 10
        mov ax, screen                  ;= B8 00 B8
        mov ax, es:cell                 ;= 26 A1 A0 00
        mov ax, total                   ;= A1 01 00
        mov bx, [total]                 ;= 8B 1E 01 00
        mov dx, offset text             ;= BA 0B 00
        lea dx, text                    ;= 8D 16 0B 00
        mov ax, table[1]                ;= A1 04 00 ;! an index counts bytes
        mov ax, table[bx][si]           ;= 8B 80 03 00
        mov ax, -2[bp]                  ;= 8B 46 FE
        mov ax, [bp]                    ;= 8B 46 00
        mov ax, [si + bx + 200]         ;= 8B 80 C8 00
        mov al, byte ptr total + 1      ;= A0 02 00
        mov ax, both                    ;= A1 18 00
        mov ax, [1234h]                 ;= B8 34 12 ;! warning: in MASM this is a number
        mov ax, ds:[1234h]              ;= A1 34 12
        mov ax, es:9 * 4                ;= 26 A1 24 00
        mov ax, other                   ;= 26 A1 00 00
        mov ax, own                     ;= 2E A1 00 02
        mov ax, total[bp]               ;= 3E 8B 86 01 00
        mov ax, ds:[bx]                 ;= 8B 07
        mov [bx], 5                     ;= C6 07 05 ;! warning: this has no size
        mov [bx], 500                   ;= C7 07 F4 01
        mov [bx], word ptr 2 * 3        ;= C7 07 06 00
        push [bx]                       ;= FF 37
        mov ax, bx                      ;= 8B C3
        cmp ax, 0                       ;= 83 F8 00
        add ax, 200                     ;= 05 C8 00
        and bx, 0fff0h                  ;= 83 E3 F0
        xchg ax, bx                     ;= 93
        test al, count                  ;= 84 06 00 00
        int 3                           ;= CC
        shl ax, 1                       ;= D1 E0
        imul cx, 10                     ;= 6B C9 0A
        enter 4, 0                      ;= C8 04 00 00
        movzx eax, count                ;= 66 0F B6 06 00 00
        mov eax, [ebx + esi * 4 + 8]    ;= 66 67 8B 44 B3 08
        rep movsw                       ;= F3 A5
        lods other                      ;= 26 AD
        xlat                            ;= D7
        aam                             ;= D4 0A
        fadd st, st(2)                  ;= D8 C2
        fstsw other                     ;= 9B 26 DD 3E 00 00

        mov ax, type table              ;= B8 02 00
        mov ax, length table            ;= B8 03 00
        mov ax, size table              ;= B8 06 00
        mov ax, lengthof table          ;= B8 04 00
        mov ax, sizeof table            ;= B8 08 00
        mov ax, span                    ;= B8 2D 00
        mov ax, 'AB'                    ;= B8 42 41
        db 1 eq 1, -7 / 2, 7 mod 4      ;= FF FD 03
        db 1 shl 2 + 1, not 1 and 3     ;= 05 02
        db 11b, 1bh, 17o, 10d, 0x10     ;= 03 1B 0F 0A 10
        db high 1234h, low 1234h        ;= 12 34
        org 200h
own     dw 0
        nop
        even                            ;= 90
code ends
        end start
Nothing after END is read.
