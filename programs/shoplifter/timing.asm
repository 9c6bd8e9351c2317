; The pace of the game, and its random numbers.

        include shop.inc

PIT_DATA        equ     40h
PIT_COMMAND     equ     43h
PIC_COMMAND     equ     20h
END_OF_INT      equ     20h
FrameDivisor    equ     1193182 / FrameRate

cseg    segment
        assume  cs:cseg, ds:cseg

OldTimerV       dd      ?
TimerPhase      dw      0
FrameDue        db      0
FrameCount      dw      0
RandSeed        dw      ?

TimerInstall proc uses ax bx dx es
        mov     ax, 3508h
        int     21h
        mov     word ptr OldTimerV, bx
        mov     word ptr OldTimerV + 2, es
        mov     dx, offset TimerHandler
        mov     ax, 2508h
        int     21h
        mov     dx, FrameDivisor
        call    SetDivisor
        ret
TimerInstall endp

TimerUninstall proc uses ax dx ds
        mov     dx, 0                   ; means 65,536
        call    SetDivisor
        lds     dx, OldTimerV
        mov     ax, 2508h
        int     21h
        ret
TimerUninstall endp

; In: DX = what the timer divides its clock by
SetDivisor proc uses ax
        mov     al, 36h
        out     PIT_COMMAND, al
        mov     al, dl
        out     PIT_DATA, al
        mov     al, dh
        out     PIT_DATA, al
        ret
SetDivisor endp

; The BIOS still gets a tick for every 65,536 of the timer's clock, so the time of day stays right.
TimerHandler proc far
        mov     cs:FrameDue, 1
        add     cs:TimerPhase, FrameDivisor
        .if carry?
            jmp     cs:OldTimerV
        .endif
        push    ax
        mov     al, END_OF_INT
        out     PIC_COMMAND, al
        pop     ax
        iret
TimerHandler endp

; Waits until the next frame is due, and shows the double buffer.
ShowFrame proc
        .repeat
        .until FrameDue
        mov     FrameDue, 0
        call    DumpBuffer
        call    RepeatMidi
        inc     FrameCount
        ret
ShowFrame endp

; Seeds the random numbers from the time of day.
Randomize proc uses ax cx dx
        mov     ah, 0
        int     1Ah
        mov     RandSeed, dx
        ret
Randomize endp

; Moves RandSeed on to the next of its 65,536 values.
Random  proc uses ax
        imul    ax, RandSeed, RandConstOne
        add     ax, RandConstTwo
        mov     RandSeed, ax
        ret
Random  endp

; RandNum calls Random, and scales the new seed: RandSeed * (AX + 1) / 65,536. A remainder would
; not do, since the seed's low bits repeat quickly.
; In:  AX = the largest answer, below 65,535
; Out: AX = a number from 0 to that
RandNum proc uses dx
; BEGIN SOLUTION
        call    Random
        inc     ax
        mul     RandSeed
        mov     ax, dx
; END SOLUTION
        ret
RandNum endp

cseg    ends
        end
