[org 0x100]
section .data
text:   db 'a', "b", `\n\x41`           ;= 61 62 0A 41
count   dw 'ab', 'abc'                  ;= 61 62 61 62 63 00
section .bss
buffer  resb 10
section .text
start:  mov ax, count                   ;= B8 04 02
        mov al, [count]                 ;= A0 04 02
        mov di, buffer                  ;= BF 0C 02
        mov ax, [es:9 * 4]              ;= 26 A1 24 00
        mov ax, [ds:bx]                 ;= 3E 8B 07
        mov byte [bx], 5                ;= C6 07 05
        mov ax, bx                      ;= 89 D8
        mov ax, 'ab'                    ;= B8 61 62
        add ax, strict word 1           ;= 05 01 00
        push byte 255                   ;= 6A FF ;! warning: `byte` makes this number negative
        push dword 1                    ;= 66 6A 01
        int 3                           ;= CD 03
        es lodsb                        ;= 26 AC
        jmp far [bx]                    ;= FF 2F
        jmp 0xffff:0                    ;= EA 00 00 FF FF
.again: jmp .again                      ;= EB FE
other:
.again: jmp start.again                 ;= EB FC
Other:  jmp other                       ;= EB FC
        db 1 << 2 + 1, -7 // 2, 7 % 4   ;= 08 FD 03
        db ~0, 1 | 2 & 4, 0b11, $0f     ;= FF 01 03 0F
        times 2 inc ax                  ;= 40 40

%define WIDTH 4
%define twice(n) ((n) * 2)
%ifndef WIDTH
        this isn't read
%elif WIDTH > 3 && WIDTH != 5
        db twice(twice(WIDTH))          ;= 10
%else
        nor is this
%endif
%assign n 0
%rep 3                                  ;= 00 01 02
        db n
%assign n n + 1
%endrep
%macro spin 1-2 9
%%here: jmp %%here
        db %1, %2, %0
%endmacro
        spin 1                          ;= EB FE 01 09 02
        spin 1, 2                       ;= EB FE 01 02 02
%macro save 1-*
%rep %0
        push %1x
%rotate 1
%endrep
%endmacro
        save a, b                       ;= 50 53

struc point
.x:     resb 1
.y:     resw 1
endstruc
        db point.y, point_size          ;= 01 03
istruc point
        at point.y, dw 7                ;= 00 07 00
iend
        times 254 - ($ - $$) db 0
        align 4                         ;= 90 90
