ideal
model small, pascal
p386
stack 100h
%nolist
struc Point
x       db ?
y       db 7
ends Point
struc Sprite
x       dw ?
place   Point ?
ends
enum Colour red, green = 5, blue
macro clear what
        xor what, what
endm clear
dataseg
count   dw 1
hero    Sprite <2, <3>>                 ;= 02 00 03 07
label bytes byte
        db blue                         ;= 06
sum     equ 1 + 2
here    equ $ - count                   ;! warning: in IDEAL mode this `$` means wherever
codeseg
start:  mov ax, [1234h]                 ;= A1 34 12
        mov [byte di], 6                ;= C6 05 06
        mov ax, [word cs:bx]            ;= 2E 8B 07
        mov [byte ptr es:di], 1         ;= 26 C6 05 01
        mov al, [(Sprite si).place.y]   ;= 8A 44 03
        mov al, [(Point ptr bx).y]      ;= 8A 47 01
        mov ax, size Sprite             ;= B8 04 00
        mov al, sum * 3                 ;= B0 07
        clear dx                        ;= 33 D2
        push ax bx [si] [di]            ;= 50 53 FF 34 FF 35
@@next: jmp @@next                      ;= EB FE
other:  jmp @@next                      ;= EB 00
@@next: call add_up, 1, ax              ;= 6A 01 50 E8 00 00
proc add_up
        arg first:word, second:word
        local buffer:byte:6
        uses si, di
value   equ [bp + 4]
        mov ax, [first]                 ;= 55 8B EC 83 EC 06 56 57 8B 46 06
        mov ax, value                   ;= 8B 46 04
value   equ [bp + 6]
        mov ax, value                   ;= 8B 46 06
        ret                             ;= 5F 5E 8B E5 5D C2 04 00
endp add_up
masm
        mov ax, [8]                     ;= B8 08 00 ;! in MASM this is a number
end start
