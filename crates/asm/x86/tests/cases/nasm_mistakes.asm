cpu 8086
org 100h
Start:  jmp start                       ;! did you mean `Start`?
        mov [bx], 5                     ;! write `byte` or `word`
        mov count, ax                   ;! put it in brackets
        mov dx, offset count            ;! which has no `offset`
        mov ax, count[bx]               ;! the whole address goes in the brackets
        shl ax, 4                       ;! needs a later processor
        times -1 db 0                   ;! negative
        rett                            ;! warning: `rett` is not an instruction
%defin x 1                              ;! did you mean `%define`?
%macro one 1
%endmacro
        one 1, 2                        ;! does not take 2 arguments
        cmp ax, count                   ;! warning: in NASM this is the address of `count`
%pop                                    ;! no context is open
count   dw 0
        incbin "song.wav"               ;! cannot find the file `song.wav`
%if 1                                   ;! has no `endif`
