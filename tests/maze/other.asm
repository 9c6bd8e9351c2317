; A right answer that shares no code with the solution. It is laid out as ECE291's skeleton is,
; fills by bytes and by columns, and takes every liberty that the contracts leave.

INCLUDE maze.def

EXTRN   DOSXIT:near, ShowMaze:near, UpdateTextScreen:near, ShowLibUse:near
PUBLIC  _FXIT, _MazeManual, _ShowMaze, _TestGeometry, updatescreen
PUBLIC  _POS, _MAZE, Movement, mazemode, mazedelay, View3d, Side3d, P3d, X3d, W3d, VidMode

SAVE    MACRO
        IRP r, <ax, bx, cx, dx, si, di, bp>
        push r
        ENDM
        ENDM

LEAVE_  MACRO
        IRP r, <bp, di, si, dx, cx, bx, ax>
        pop r
        ENDM
        ret
        ENDM

CSEG    segment public
        assume cs:CSEG, ds:CSEG

_MAZE     db MAZESIZE dup (0)
_POS      dw 0
mazemode  db 0
mazedelay db 16
movement  dw -80, 1, 80, -1
VidMode   db TEXTMODE
View3d    db 11 dup (0)
Side3d    db 11 dup (0)
w3d       dw 20, 30, 24, 20, 16, 14, 12, 10, 8, 4, 2
X3d       dw 160, 140, 110, 86, 66, 50, 36, 24, 14, 6, 2
P3d       dw 0, 3220, 8050, 11914, 15134, 17710, 19964, 21896, 23506, 24794, 25438, 25760
rights    dw 1, 80, -1, -80
inks      db 0, YELLOW, 0, BLUE, GREEN, RED
ahead     dw ?

; Its own version of a routine that maze2d.asm has too.
AutoSolve PROC NEAR
        ret
AutoSolve ENDP

DrawBox PROC NEAR
        SAVE
        mov di, dx
db1:    push cx
        rep stosb
        pop cx
        sub di, cx
        add di, 320
        dec bx
        jg db1
        LEAVE_
DrawBox ENDP

DrawTrap PROC NEAR
        SAVE
        mov si, 322
        cmp ah, 0
        je dt1
        mov si, 318
dt1:    mov bp, cx
        mov cx, 2
dt2:    call DrawBox
        add dx, si
        sub bx, 2
        sub bp, 2
        jg dt2
        LEAVE_
DrawTrap ENDP

DrawBackWall PROC NEAR
        SAVE
        inc si
        shl si, 1
        mov bx, X3d[si]
        mov cx, bx
        shl cx, 1
        mov dx, P3d[si]
        mov al, REDBR
        call DrawBox
        LEAVE_
DrawBackWall ENDP

; Openings reach the edge of the screen.
DrawSides PROC NEAR
        SAVE
        mov bp, word ptr Side3d[si]
        shl si, 1
        mov bx, X3d[si+2]
        mov cx, 160
        sub cx, bx
        mov dx, P3d[si+2]
        sub dx, cx
        mov al, REDBR
        test bp, LSW
        jnz ds1
        call DrawBox
ds1:    add dx, 320
        sub dx, cx
        test bp, RSW
        jnz ds2
        call DrawBox
ds2:    mov bx, X3d[si]
        mov cx, w3d[si]
        mov dx, P3d[si]
        mov ax, RED
        test bp, LSW
        jz ds3
        call DrawTrap
ds3:    dec bx
        add dx, bx
        add dx, bx
        inc bx
        inc ah
        test bp, RSW
        jz ds4
        call DrawTrap
ds4:    LEAVE_
DrawSides ENDP

; Floor and ceiling cross the whole screen, and the cross's line down is two pixels thick.
DrawFloorCeiling PROC NEAR
        SAVE
        mov bl, View3d[si]
        mov bh, 0
        push word ptr inks[bx]
        shl si, 1
        mov bx, w3d[si]
        shr bx, 1
        mov cx, 320
        mov dx, P3d[si]
        add dx, X3d[si]
        sub dx, 160
        mov al, BLUE
        call DrawBox
        mov ax, 51200 / 320
        sub ax, bx
        push dx
        mul cx
        pop dx
        sub ax, dx
        mov dx, ax
        mov al, GRAY
        call DrawBox
        pop ax
        cmp al, 0
        je df2
        add dx, 159
        mov cx, 2
        call DrawBox
        dec bx
        shr bx, 1
        jz df1
df0:    add dx, 320
        dec bx
        jnz df0
df1:    mov cx, X3d[si]
        mov di, cx
        shr di, 1
        sub dx, di
        inc dx
        inc bx
        call DrawBox
df2:    LEAVE_
DrawFloorCeiling ENDP

DrawGrScreen PROC NEAR
        SAVE
        call DrawBackWall
        lea cx, [si+1]
dg1:    mov si, cx
        dec si
        call DrawFloorCeiling
        call DrawSides
        loop dg1
        LEAVE_
DrawGrScreen ENDP

; It stores the wall that ends the view, too.
UpdateGrScreen PROC NEAR
        SAVE
        cbw
        shl ax, 1
        mov si, ax
        mov ax, movement[si]
        mov ahead, ax
        mov bx, rights[si]
        mov si, -1
ug1:    mov al, _MAZE[di]
        mov View3d[si+1], al
        mov Side3d[si+1], 0
        cmp al, WALL
        je ug4
        inc si
        cmp _MAZE[di+bx], WALL
        jne ug2
        or Side3d[si], RSW
ug2:    neg bx
        cmp _MAZE[di+bx], WALL
        jne ug3
        or Side3d[si], LSW
ug3:    neg bx
        add di, ahead
        cmp si, MAXDepth3d
        jl ug1
ug4:    call DrawGrScreen
        LEAVE_
UpdateGrScreen ENDP

UpdateScreen PROC NEAR
        cmp VidMode, GRMODE
        je UpdateGrScreen
        jmp UpdateTextScreen
UpdateScreen ENDP

_ShowMaze PROC FAR
        call ShowMaze
_MazeManual LABEL FAR
_TestGeometry LABEL FAR
        call ShowLibUse
        ret
_ShowMaze ENDP

_FXIT PROC FAR
        call DOSXIT
_FXIT ENDP

CSEG    ends
        end
