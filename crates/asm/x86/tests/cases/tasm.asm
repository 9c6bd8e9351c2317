model small
jumps
locals
.data
stack   dw 1                            ;= 01 00
model   db 2                            ;= 02
.code
start:  loop distant                    ;= E2 02 EB 03 E9 D6 00
        db 200 dup (?)
own     proc
        arg first:word, second:word = taken
        local spare:word = room
        push bp                         ;= 55
        sub sp, room                    ;= 83 EC 02
        mov ax, second                  ;= 8B 46 06
        mov spare, ax                   ;= 89 46 FE
        pop bp                          ;= 5D
        ret taken                       ;= C2 04 00
own     endp
distant: call own c, ax, bx             ;= 53 50 E8 ED FF 83 C4 04
        exitcode 0                      ;= B0 00 B4 4C CD 21
end start
