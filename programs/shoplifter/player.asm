; The thief: walking, dashing, taking things and getting caught.

        include shop.inc

StreakFrames    equ     40              ; the next item must come this soon to keep a streak going
StreakBonus     equ     2               ; dollars for each item before it in the streak
LongestStreak   equ     10
AlarmFrames     equ     5 * FrameRate
ClockSeconds    equ     15
ArmHeight       equ     9
PopupFrames     equ     20
PopupMargin     equ     20

cseg    segment
        assume  cs:cseg, ds:cseg

ThisPlayer      PlayerType <>
Paces           dw      1               ; steps to a frame: 2 in a dash
DashTimer       db      0               ; these three count frames down to 0
Shield          db      0               ; nobody can catch the player until it does
StreakTimer     db      0
Streak          dw      0
TimesCaught     db      0

PopupText       dw      ?
PopupValue      dw      ?
PopupX          dw      0
PopupY          dw      ?
PopupTimer      dw      0
DollarsPopup    db      '$#', 0
LifePopup       db      '+', HeartSign, 0
TimePopup       db      '+#s', 0

; Puts a fresh player on the level's start.
PlacePlayer proc uses ax bx dx
        mov     bl, StartMark
        call    FindItem
        mov     ThisPlayer.PositionX, ax
        mov     ThisPlayer.PositionY, dx
        call    CellAt
        mov     CurrentLevel.Items[bx], Blank
        mov     ThisPlayer.CurrentImage, ThiefImages
        mov     ThisPlayer.Lives, 3
        irp     counter, <ThisPlayer.Score, ThisPlayer.Items, TimesCaught>
        mov     counter, 0
        endm
        irp     timer, <DashTimer, Shield, StreakTimer, PopupTimer>
        mov     timer, 0
        endm
        call    FollowPlayer
        ret
PlacePlayer endp

; Runs the player's timers, and starts a dash if one is asked for and ready.
CheckDash proc
        irp     timer, <DashTimer, Shield, StreakTimer, PopupTimer>
        .if timer
            dec     timer
        .endif
        endm
        .if PlayerAction & Dash && PlayerAction & (Pickup - 1) && DashTimer == 0
            mov     DashTimer, DashCycle
            .if Shield < DashFrames
                mov     Shield, DashFrames
            .endif
        .endif
        mov     Paces, 1
        .if DashTimer > DashCycle - DashFrames
            mov     Paces, 2
        .endif
        ret
CheckDash endp

; MovePlayer takes Paces steps. In each it tries up, down, left and right, in that order, if that
; bit of PlayerAction is set: CurrentImage becomes the image for that way, and the player moves
; StrideX or StrideY pixels unless IsBlocked forbids it. Last, it calls FollowPlayer.
MovePlayer proc uses ax bx cx dx
; BEGIN SOLUTION
try     macro   action, image, across, down
        .if PlayerAction & action
            mov     bl, ThisPlayer.image
            mov     ThisPlayer.CurrentImage, bl
            mov     ax, across
            mov     dx, down
            call    TryStep
        .endif
        endm

        mov     cx, Paces
        .repeat
            try     MoveUp, ImageUp, 0, -StrideY
            try     MoveDown, ImageDown, 0, StrideY
            try     MoveLeft, ImageLeft, -StrideX, 0
            try     MoveRight, ImageRight, StrideX, 0
            dec     cx
        .until zero?
        call    FollowPlayer
; END SOLUTION
        ret
MovePlayer endp

; BEGIN SOLUTION
; In: AX, DX = how far to move the player, if there is room
TryStep proc uses ax dx
        add     ax, ThisPlayer.PositionX
        add     dx, ThisPlayer.PositionY
        call    IsBlocked
        .if !carry?
            mov     ThisPlayer.PositionX, ax
            mov     ThisPlayer.PositionY, dx
        .endif
        ret
TryStep endp
; END SOLUTION

; Scrolls to keep the player in the middle, as far as the level's ends allow.
FollowPlayer proc uses ax
        mov     ax, ThisPlayer.PositionX
        sub     ax, ScreenWidth / 2
        .if sword ptr ax < ScrollMin
            mov     ax, ScrollMin
        .elseif ax > ScrollMax
            mov     ax, ScrollMax
        .endif
        mov     CurrentPosition, ax
        ret
FollowPlayer endp

; CheckPickUp looks at the Items of CellInReach, if the Pickup bit of PlayerAction is set.
; An item, from Cash to Clock, is replaced by Blank. It adds its entry of ItemValues to the player's
; Score and 1 to their Items, and is passed to Celebrate. On the ExitMat, a Score of at least Quota
; sets GameOver to Escaped.
CheckPickUp proc uses ax bx dx
; BEGIN SOLUTION
        .if PlayerAction & Pickup
            call    CellInReach
            mov     al, CurrentLevel.Items[bx]
            mov     dx, ThisPlayer.Score
            .if al >= Cash && al <= Clock
                mov     CurrentLevel.Items[bx], Blank
                movzx   bx, al
                add     bx, bx
                add     dx, ItemValues[bx - 2 * Cash]
                mov     ThisPlayer.Score, dx
                inc     ThisPlayer.Items
                call    Celebrate
            .elseif al == ExitMat && dx >= Quota
                mov     GameOver, Escaped
            .endif
        .endif
; END SOLUTION
        ret
CheckPickUp endp

; Out: BX = the player's cell. If that has no item, then the cell behind their body.
CellInReach proc uses ax dx
        mov     ax, ThisPlayer.PositionX
        mov     dx, ThisPlayer.PositionY
        call    CellAt
        .if CurrentLevel.Items[bx] == Blank
            sub     dx, ArmHeight
            call    CellAt
        .endif
        ret
CellInReach endp

; Does the rest of what taking an item does: its bonus or its alarm, its sound and its label.
; In: AL = the item
Celebrate proc uses ax bx dx
        mov     dx, ChimeSound
        .if al == Heart
            .if ThisPlayer.Lives < MaxLives
                inc     ThisPlayer.Lives
            .endif
            mov     PopupText, offset LifePopup
        .elseif al == Clock
            add     TimeLeft, ClockSeconds * FrameRate
            mov     PopupText, offset TimePopup
            mov     PopupValue, ClockSeconds
        .else
            mov     dx, PickSound
            .if al == Necklace
                mov     Alarm, AlarmFrames
                mov     dx, AlarmSound
            .endif
            movzx   bx, al
            add     bx, bx
            call    ExtendStreak
            add     ThisPlayer.Score, ax
            add     ax, ItemValues[bx - 2 * Cash]
            mov     PopupText, offset DollarsPopup
            mov     PopupValue, ax
        .endif
        mov     ax, dx
        call    PlayIt
        push    ThisPlayer.PositionX
        pop     PopupX
        push    ThisPlayer.PositionY
        pop     PopupY
        mov     PopupTimer, PopupFrames
        ret
Celebrate endp

; Out: AX = the bonus for the item just taken
ExtendStreak proc
        .if StreakTimer == 0
            mov     Streak, 0
        .elseif Streak < LongestStreak
            inc     Streak
        .endif
        mov     StreakTimer, StreakFrames
        imul    ax, Streak, StreakBonus
        ret
ExtendStreak endp

; CheckCollision does nothing while Shield is not 0. Otherwise it looks for the first Active enemy
; that is no more than Reach from the player, both across and down. That one stops being Active,
; and LoseLife is called.
CheckCollision proc uses ax bx dx
; BEGIN SOLUTION
        mov     bx, offset EnemyArray
        .while Shield == 0 && bx != offset EnemyArray + MaxEnemies * sizeof EnemyType
            mov     ax, [bx].EnemyType.Position
            sub     ax, ThisPlayer.PositionX
            add     ax, Reach           ; so that one unsigned comparison tests both sides
            mov     dx, [bx].EnemyType.PositionY
            sub     dx, ThisPlayer.PositionY
            add     dx, Reach
            .if [bx].EnemyType.Active && ax <= 2 * Reach && dx <= 2 * Reach
                mov     [bx].EnemyType.Active, 0
                call    LoseLife
            .endif
            add     bx, sizeof EnemyType
        .endw
; END SOLUTION
        ret
CheckCollision endp

LoseLife proc uses ax
        mov     ax, CaughtSound
        call    PlayIt
        mov     Shield, ShieldFrames
        mov     StreakTimer, 0
        inc     TimesCaught
        dec     ThisPlayer.Lives
        .if zero?
            mov     GameOver, Busted
        .endif
        ret
LoseLife endp

DrawPlayer proc uses ax dx si
        movzx   si, ThisPlayer.CurrentImage
        .if PlayerAction & (Pickup - 1) && FrameCount & 4 && GameOver == Playing
            inc     si
        .endif
        mov     ax, ThisPlayer.PositionX
        mov     dx, ThisPlayer.PositionY
        .if Paces > 1 || !(Shield & 2)  ; a player who was just caught blinks
            call    DrawPerson
        .endif
        ret
DrawPlayer endp

; Draws the label that floats up from the last item taken.
DrawPopup proc uses ax bx cx dx di
        mov     cx, PopupX
        sub     cx, CurrentPosition
        .if sword ptr cx < PopupMargin
            mov     cx, PopupMargin
        .elseif cx > ScreenWidth - PopupMargin
            mov     cx, ScreenWidth - PopupMargin
        .endif
        .if PopupTimer
            mov     dx, PopupY
            add     dx, PopupTimer
            sub     dx, PopupFrames + CharHeight + 4
            mov     di, PopupText
            mov     ax, PopupValue
            call    Format
            mov     bl, White
            .if Streak >= 3
                mov     bl, Yellow
            .endif
            call    PrintLabel
        .endif
        ret
DrawPopup endp

cseg    ends
        end
