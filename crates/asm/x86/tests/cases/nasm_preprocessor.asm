org 100h
%macro unless 1.nolist
%push unless
        j%+1 %$done
%endmacro
%macro when 1
%push when
        j%-1 %$done
%endmacro
%macro finish 0
%ifctx unless when
%$done:
%pop
%endif
%endmacro
        when z                          ;= 75 03
        unless c                        ;= 72 01
        nop
        finish
        finish
%macro pick 3
        db %{-1:-1}, %{3:2}, %{1}0, %0
%endmacro
        pick 1, 2, 3                    ;= 03 03 02 0A 03
%macro named 0
%00     equ 9
%endmacro
nine    named
        db nine                         ;= 09
%define sum(a) a
%define sum(a, b) a + b
        db sum(1), sum(1, 2)            ;= 01 03
%assign index 2
%define item2 5
        db item%[index], item %+ index  ;= 05 05
%defstr spelt a+b
%strcat joined spelt, "!"
%substr part joined 2, -2
%deftok number '4'
        db joined, part, number         ;= 61 2B 62 21 2B 62 04
        db __LINE__, __BITS__           ;= 29 10
        db 1 ? 2 : 3, 1 ^^ 1, -8 >>> 1  ;= 02 00 FC
        db `é\n`                        ;= C3 A9 0A
%macro push 2
        push %1
        push %2
%endmacro
%macro save 0
        push ax, bx
%endmacro
        save                            ;= 50 53
%unmacro save 0
%ifmacro save
%error still here
%endif
%push frame
%stacksize large
%assign %$localsize 0
%arg first:word, second:word
%local spare:word
        mov ax, [second]                ;= 8B 46 06
        mov [spare], ax                 ;= 89 46 FE
        db %$localsize                  ;= 02
%pop
struc frame, -4
.top    resw 2
endstruc
        db frame.top, frame_size        ;= FC 04
absolute 1Ah
head    resw 1
tail    resw 1
section .text
        mov ax, [$tail]                 ;= A1 1C 00
