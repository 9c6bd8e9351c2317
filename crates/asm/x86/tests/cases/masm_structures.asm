.model small
point struc
x       dw 1
y       dw 2
point ends
tagged struct
tag     db 'abc'
        align 2
y       dw ?
place   point <>
tagged ends
either union
whole   dw 0
half    db ?
either ends
.data
origin  point <>                        ;= 01 00 02 00
many    point 2 dup (<, 5>)             ;= 01 00 05 00 01 00 05 00
thing   tagged <'z', 3, <8, 9>>         ;= 7A 20 20 00 03 00 08 00 09 00
.code
        dw origin.y - origin            ;= 02 00
        mov [bx].x, 1                   ;= C7 07 01 00
        mov ax, [bx].point.y            ;= 8B 47 02
        mov ax, (tagged ptr [bx]).y     ;= 8B 47 04
        mov ax, [bx].place.y            ;= 8B 47 08
        inc [si].half                   ;= FE 04
        db size point, type thing       ;= 04 0A
        db sizeof many, size either     ;= 08 02
        assume di:ptr tagged
        mov ax, [di].y                  ;= 8B 45 04
end
