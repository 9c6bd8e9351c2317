.model small, c
.386
option casemap:none, proc:private
Packet  struct 2
kind    db 1
        union
whole   dw 2
        struct
low8    db ?
high8   db ?
        ends
        ends
        struct inner
depth   db 3
        ends
Packet  ends
Handler typedef proto :byte, :dword
Pointer typedef ptr Handler
count_down macro from
        local left
left    = from
:again
        db left
left    = left - 1
        if left
        goto again
        endif
endm
place   instr <abcdef>, <cd>
.data
a       db 1
A       db 2
        Packet <>                       ;= 01 00 02 00 03 00
        db Packet.high8, Packet.inner.depth ;= 03 04
        count_down 3                    ;= 03 02 01
        db place, @SizeStr(<a!>b>), @InStr(2, <abab>, <a>) ;= 03 03 03
        db @CatStr(!", a, @SubStr(<xyz>, 2, 1), %1 + 1, !") ;= 61 79 32
        db @Line, @WordSize             ;= 26 02
        dd 3F800000r                    ;= 00 00 80 3F
        dt -1234                        ;= 34 12 00 00 00 00 00 00 00 80
        real10 0.1                      ;= CD CC CC CC CC CC CC CC FB 3F
        tbyte 112233445566778899AAh     ;= AA 99 88 77 66 55 44 33 22 11
.code
run     proc action:Pointer
        local list[5]:word
        invoke action, bl, dx::ax       ;= 55 8B EC 83 EC 0A 52 50 53 FF 56 04 83 C4 06
        mov cx, sizeof list             ;= B9 0A 00
        mov al, [bx + Packet.high8]     ;= 8A 47 03
        mov edx, es:[si]                ;= 66 26 8B 14
        jmp [bx + offset run]           ;= 2E FF A7 00 00
        cmp es:byte ptr [di], 1         ;= 26 80 3D 01
        ret                             ;= 8B E5 5D C3
run     endp
option prologue:none
option epilogue:none
bare    proc value:word
        mov ax, value                   ;= 8B 46 04
        ret                             ;= C3
bare    endp
endm bare                               ;! warning: this `endm` has no macro to end
end
