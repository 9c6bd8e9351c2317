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
date    record year:7=21, month:4, day:5=2
.data
origin  point <>                        ;= 01 00 02 00
many    point 2 dup (<, 5>)             ;= 01 00 05 00 01 00 05 00
thing   tagged <'z', 3, <8, 9>>         ;= 7A 20 20 00 03 00 08 00 09 00
dates   date <1, 2, 3>, 2 dup (<>)      ;= 43 02 02 2A 02 2A
.code
        mov ax, date <0, 1>             ;= B8 22 00
        dw mask month                   ;= E0 01
        db month, width day             ;= 05 05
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
