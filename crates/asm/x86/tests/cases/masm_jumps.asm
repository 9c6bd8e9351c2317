; Jumps take the shortest form that reaches.
.model small
.code
main proc
        jmp ahead                       ;= EB 00
ahead:  jz ahead                        ;= 74 FE
        jmp near ptr ahead              ;= E9 FB FF
@@:     loop @b                         ;= E2 FE
        jcxz @f                         ;= E3 00
@@:     jmp edge                        ;= EB 7F
        db 127 dup (?)
edge:   jz beyond                       ;= 75 03 E9 80 00
        db 128 dup (?)
; The first jump grows only because the second does.
beyond: jmp chained                     ;= E9 80 00
        jmp main                        ;= E9 E9 FE
        db 125 dup (?)
chained:
        jmp bx                          ;= FF E3
        call word ptr [bx]              ;= FF 17
        call dword ptr [bx]             ;= FF 1F
        call distant                    ;= 0E E8 08 00
        call far ptr distant            ;= 9A A6 01 10 10
        jmp again                       ;= EB 00
again:  ret                             ;= C3
main endp

; Two procedures may have labels of one name, and a label that only one has is seen by all.
distant proc far
again:  jmp again                       ;= EB FE
        jmp chained                     ;= EB EA
        ret 2                           ;= CA 02 00
distant endp
.386
        jz main                         ;= 0F 84 4F FE
end main
