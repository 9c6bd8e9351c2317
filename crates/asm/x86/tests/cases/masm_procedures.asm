; Stack frames, INVOKE and .IF.
.model small, c
.stack
.data
signed  sword ?
.code
sum proc uses si, first:word, second:byte
        local total:word, buffer[3]:byte
        mov ax, first                   ;= 55 8B EC 83 EC 06 56 8B 46 04
        mov al, second                  ;= 8A 46 06
        mov total, ax                   ;= 89 46 FE
        lea si, buffer                  ;= 8D 76 FA
        ret                             ;= 5E 8B E5 5D C3
sum endp

tidy proc far pascal first:word, second:dword
        mov ax, first                   ;= 55 8B EC 8B 46 0A
        ret                             ;= 5D CA 06 00
tidy endp

        .startup
        invoke sum, bx, 7               ;= 6A 07 53 E8 C1 FF 83 C4 04
        .if ax > 1                      ;= 83 F8 01 76 03
        nop
        .elseif bx && !carry?           ;= EB 08 83 FB 00 74 03 72 01
        nop
        .endif
        .while sword ptr ax < 0 || cl & 1 ;= 83 F8 00 7C 05 F6 C1 01 74 04
        .break .if zero?                ;= 74 02
        .endw                           ;= EB F2
        .repeat
        .until (ax == 0)                ;= 83 F8 00 75 FB
        .exit 3                         ;= B0 03 B4 4C CD 21
end
