#make_bin#
#start=robot.exe#                       ;! warning: emu8086's virtual devices are not here
#mem=0100:0000,FF#                      ;! warning: this emu8086 setting has no effect
        mov ax, offset text             ;= B8 13 00
        mov al, 1 << 3 | 1              ;= B0 09
        lea dx, text + si               ;= 8D 94 13 00
        jz fs                           ;= 74 00
fs:     wait_a_bit 2                    ;= 90 E2 FE
        wait_a_bit 3                    ;= 90 E2 FE
        nop
        hlt
text    db 'hi'
wait_a_bit macro count
        nop
        local again
again:  loop again
endm
