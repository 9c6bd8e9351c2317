; The maze as the mouse sees it. The seven routines in this file are yours to write.
;
; Each is called with DS = CS and with ES at the graphics screen, and must leave every
; register as it found it.
;
; The view is the top 160 rows of the screen. Depth 0 is the mouse's own cell, depth 1 is
; the cell ahead, and so on. Each depth has a frame, twice as wide as it is high, and its
; cell is drawn in the ring between that frame and the next:
;
;   P3d[d] -> +-----------------------------------+  -+-
;             | \            ceiling            / |   |
;             |   +---------------------------+   |   |
;             |   | ^ P3d[d+1]                |   |   |
;             |   |        frame d + 1        |   |  X3d[d]
;             |   |                           |   |   |
;             |   +---------------------------+   |   |
;             | /             floor             \ |   |
;             +-----------------------------------+  -+-
;             |<->| W3d[d]      |<---- X3d[d] --->|

        .186
        include maze.def

        public  _MAZE, _POS, mazemode, mazedelay, Movement, VidMode
        public  UpdateScreen, _TestGeometry
        extrn   kbdin:near

ROW     equ     320                     ; from a pixel to the one below it

cseg    segment public
        assume  cs:cseg, ds:cseg

_MAZE       db  MAZESIZE dup (WALL)
_POS        dw  0                       ; the mouse's cell, as an offset in _MAZE
Movement    dw  -80, 1, 80, -1          ; from a cell to the next, for each direction
mazemode    db  MODEMAN
mazedelay   db  16
VidMode     db  TEXTMODE

; What the mouse sees. These have a byte for each depth.
View3d      db  MAXDepth3d + 2 dup (HALL)       ; the cell
Side3d      db  MAXDepth3d + 2 dup (LRSW)       ; LSW and RSW, for the walls beside it

; The frames. These have a word for each depth, so double the depth to index them.
W3d         dw   20,  30,  24, 20, 16, 14, 12, 10,  8, 4, 2
X3d         dw  160, 140, 110, 86, 66, 50, 36, 24, 14, 6, 2
P3d         label word
            irp x, <0, 20, 50, 74, 94, 110, 124, 136, 146, 154, 158, 160>
            dw  x / 2 * ROW + x
            endm

; DrawBox (7 points) fills a rectangle.
; In: DX = the offset of its top left pixel
;     CX = its width, which is even
;     BX = its height
;     AL = its colour
DrawBox proc    near
        ; BEGIN SOLUTION
        pusha
        cld
        mov     ah, al                  ; a word is two pixels, for half the stores
        mov     si, cx
        shr     si, 1                   ; SI = words in a row
box_row:
        mov     di, dx
        mov     cx, si
        rep     stosw
        add     dx, ROW
        dec     bx
        jnz     box_row
        popa
        ; END SOLUTION
        ret
DrawBox endp

; DrawTrap (8 points) fills a trapezoid: a side wall, in perspective. Its top and bottom
; rows are two pixels wide, and each row nearer the middle is two wider, up to its width.
;
;       AH = 0, left        AH = 1, right       with CX = 6 and BX = 7
;       D#                      D#
;       ####                  ####              D is the pixel at DX. On the right it is
;       ######              ######              the first of the top row's two, so the
;       ######              ######              screen's right corner is DX = 318.
;       ######              ######
;       ####                  ####
;       ##                      ##
;
; In: DX = the offset of its top row
;     CX = its width, which is even
;     BX = its height, which is more than its width
;     AL = its colour
;     AH = the side on which it is tallest
DrawTrap proc   near
        ; BEGIN SOLUTION
        pusha
        cld
        test    ah, ah
        jz      trap_start
        std                             ; on the right, each row is filled leftwards
trap_start:
        mov     ah, al
        mov     bp, cx
        shr     bp, 1                   ; BP = words in a full row
        mov     si, 1                   ; SI counts rows from the top, and BX from the bottom
trap_row:
        mov     cx, bp                  ; this row has the least of BP, SI and BX words
        cmp     cx, si
        jbe     trap_below_top
        mov     cx, si
trap_below_top:
        cmp     cx, bx
        jbe     trap_fill
        mov     cx, bx
trap_fill:
        mov     di, dx
        rep     stosw
        add     dx, ROW
        inc     si
        dec     bx
        jnz     trap_row
        cld
        popa
        ; END SOLUTION
        ret
DrawTrap endp

; DrawBackWall (5 points) draws the wall that ends the hallway: all of frame SI + 1, in REDBR.
; In: SI = the depth of the last cell before the wall
DrawBackWall proc near
        ; BEGIN SOLUTION
        pusha
        add     si, si
        mov     dx, P3d[si + 2]
        mov     bx, X3d[si + 2]
        mov     cx, bx
        add     cx, cx
        mov     al, REDBR
        call    DrawBox
        popa
        ; END SOLUTION
        ret
DrawBackWall endp

; DrawSides (7 points) draws the left and right of one ring, as Side3d[SI] says.
; A wall is a RED trapezoid, as tall as frame SI. An opening shows the far wall of a side
; passage: a REDBR rectangle, level with frame SI + 1. Both are W3d wide.
; In: SI = the depth
DrawSides proc  near
        ; BEGIN SOLUTION
        pusha
        mov     di, si
        add     di, di                  ; DI indexes the frames
        mov     cx, W3d[di]

        test    Side3d[si], LSW
        jz      left_opening
        mov     dx, P3d[di]
        mov     bx, X3d[di]
        mov     al, RED
        mov     ah, 0
        call    DrawTrap
        jmp     right_side
left_opening:
        mov     dx, P3d[di + 2]
        sub     dx, cx                  ; it ends where the next frame starts
        mov     bx, X3d[di + 2]
        mov     al, REDBR
        call    DrawBox

right_side:
        test    Side3d[si], RSW
        jz      right_opening
        mov     bx, X3d[di]
        mov     dx, P3d[di]
        add     dx, bx
        add     dx, bx
        sub     dx, 2                   ; the last two pixels of the frame's top row
        mov     al, RED
        mov     ah, 1
        call    DrawTrap
        jmp     sides_done
right_opening:
        mov     bx, X3d[di + 2]
        mov     dx, P3d[di + 2]
        add     dx, bx
        add     dx, bx                  ; it starts where the next frame ends
        mov     al, REDBR
        call    DrawBox
sides_done:
        popa
        ; END SOLUTION
        ret
DrawSides endp

; DrawFloorCeiling (8 points) draws the top of one ring in BLUE, and its bottom in GRAY.
; Each is a rectangle as wide as frame SI, and W3d / 2 high.
;
; If View3d[SI] is DECPOS, VISPOS, FINPOS or ENDPOS, the middle of the floor gets a cross in
; BLUE, GREEN, RED or YELLOW. It is half as wide as the floor and just as high, and its lines
; are one pixel thick.
; In: SI = the depth
DrawFloorCeiling proc near
        ; BEGIN SOLUTION
        pusha
        mov     di, si
        add     di, di                  ; DI indexes the frames
        mov     dx, P3d[di]
        mov     cx, X3d[di]
        add     cx, cx
        mov     bx, W3d[di]
        shr     bx, 1
        mov     al, BLUE
        call    DrawBox

        mov     ax, X3d[di]
        sub     ax, bx                  ; rows from the ceiling's top to the floor's
        imul    ax, ROW
        add     dx, ax
        mov     al, GRAY
        call    DrawBox

        mov     al, View3d[si]
        cbw
        mov     si, ax
        mov     al, CrossColours[si]
        cmp     al, NO_CROSS
        je      floor_done
        call    DrawCross
floor_done:
        popa
        ; END SOLUTION
        ret
DrawFloorCeiling endp

; BEGIN SOLUTION
NO_CROSS        equ 0
;                   WALL      ENDPOS  HALL      DECPOS VISPOS FINPOS
CrossColours    db  NO_CROSS, YELLOW, NO_CROSS, BLUE,  GREEN, RED

; Draws a cross in the middle of a floor tile.
; In: DX, CX and BX = the tile, as for DrawBox
;     AL = the cross's colour
DrawCross proc  near
        pusha
        shr     cx, 1
        add     dx, cx                  ; the middle of the tile's top row
        mov     di, dx
        mov     si, bx
cross_down:                             ; too thin for DrawBox, whose widths are even
        mov     es:[di], al
        add     di, ROW
        dec     si
        jnz     cross_down

        shr     bx, 1
        imul    bx, ROW
        add     dx, bx                  ; the tile's centre
        mov     bx, cx
        shr     bx, 1
        sub     dx, bx
        mov     bx, 1
        call    DrawBox
        popa
        ret
DrawCross endp
; END SOLUTION

; DrawGRScreen (5 points) draws the whole view from View3d and Side3d: the back wall, and
; then each ring from depth SI to depth 0. A ring's sides go over its floor and ceiling.
; In: SI = the depth of the last cell before the wall
DrawGRScreen proc near
        ; BEGIN SOLUTION
        push    si
        call    DrawBackWall
next_ring:
        call    DrawFloorCeiling
        call    DrawSides
        dec     si
        jns     next_ring
        pop     si
        ; END SOLUTION
        ret
DrawGRScreen endp

; UpdateGRScreen (8 points) fills View3d and Side3d from _MAZE, and has DrawGRScreen draw
; them. The view goes from the mouse's cell to the last one before a wall, but no further
; than MAXDepth3d. Left and right are the mouse's own.
; In: DI = the mouse's cell
;     AL = the direction that it faces
UpdateGRScreen proc near
        ; BEGIN SOLUTION
        pusha
        mov     bl, al
        mov     bh, 0
        add     bx, bx
        mov     dx, Movement[bx]        ; DX = a step ahead
        add     bx, 2
        and     bx, 3 * 2               ; after WEST comes NORTH
        mov     cx, Movement[bx]        ; CX = a step to the right
        mov     si, 0
look_at_cell:
        mov     al, _MAZE[di]
        mov     View3d[si], al
        mov     al, 0
        mov     bx, di
        sub     bx, cx
        cmp     _MAZE[bx], WALL
        jne     look_right
        or      al, LSW
look_right:
        mov     bx, di
        add     bx, cx
        cmp     _MAZE[bx], WALL
        jne     look_ahead
        or      al, RSW
look_ahead:
        mov     Side3d[si], al
        cmp     si, MAXDepth3d
        je      draw_view
        add     di, dx
        cmp     _MAZE[di], WALL
        je      draw_view
        inc     si
        jmp     look_at_cell
draw_view:
        call    DrawGRScreen
        popa
        ; END SOLUTION
        ret
UpdateGRScreen endp

; `asmlab run . -- test` shows these shapes until a key is pressed. Change them as you like.
_TestGeometry proc far
        pusha
        push    ds
        push    es
        push    cs
        pop     ds
        GMODE
        mov     dx, 140                 ; a red square, in the middle of the top edge
        mov     cx, 40
        mov     bx, 40
        mov     al, RED
        call    DrawBox
        mov     dx, 0                   ; a green wall in the left corner
        mov     bx, 80
        mov     al, GREEN
        mov     ah, 0
        call    DrawTrap
        mov     dx, 318                 ; a blue one in the right corner
        mov     al, BLUE
        mov     ah, 1
        call    DrawTrap
        call    kbdin
        TMODE
        pop     es
        pop     ds
        popa
        ret
_TestGeometry endp

        include controls.inc

cseg    ends
        end
