.model tiny
.code
comment * Anything can stand here,
          even an apostrophe's half *
pair macro first, second:=<9>
        db first, second
endm
        pair 1, 2                       ;= 01 02
        pair 1                          ;= 01 09
        pair <1, 2>, %(3 + 4)           ;= 01 02 07

spin macro
        local here
here:   jmp here
endm
        spin                            ;= EB FE
        spin                            ;= EB FE

load macro letter, text
        mov letter&l, 1
        db '<&text>', 'text'
endm
        load b, hi                      ;= B3 01 3C 68 69 3E 74 65 78 74

countdown macro n
        if n eq 0
        exitm
        endif
        db n
        countdown %(n - 1)
endm
        countdown 3                     ;= 03 02 01

twice macro n
        exitm %(n * 2)
endm
        db twice(twice(2))              ;= 08

kind macro what
        ifb <what>
        db 0
        elseifidni <what>, <AX>
        db 1
        else
        db 2
        endif
endm
        kind                            ;= 00
        kind ax                         ;= 01
        kind bx                         ;= 02

n = 0
        rept 3                          ;= 00 01 02
        db n
n = n + 1
        endm
        while n gt 1                    ;= 03 02
        db n
n = n - 1
        endm
        irp register, <ax, bx>          ;= 50 53
        push register
        endm
        irpc digit, 12                  ;= 01 02
        db digit
        endm

        ifdef nowhere
        this isn't read
        endif
ten     equ 10
ten     equ 10
slot    equ word ptr [bp + 4]
greet   equ 'hi!'
copy    textequ <mov>
joined  catstr <a>, <x>
unused  equ never_defined + 1
        copy joined, slot               ;= 8B 46 04
        db greet, later                 ;= 68 69 21 0B
later   equ ten + 1
        db 1,                           ;= 01 02
           2
        .radix 16
        db 10, 10t                      ;= 10 0A
        .exit 10                        ;= B0 10 B4 4C CD 21
end
