; Everyone else in the mall. They come in at the edges of the screen, along the rows of the floor.

        include shop.inc

EnemiesEnd      equ     <offset EnemyArray + MaxEnemies * sizeof EnemyType>
FairDistance    equ     100             ; nobody appears nearer to the player than this
ChaseDistance   equ     50              ; nearer than this, a hunter holds its course and can be dodged

cseg    segment
        assume  cs:cseg, ds:cseg

EnemyArray      EnemyType MaxEnemies dup (<>)
Alarm           db      0               ; frames until it stops ringing

;                       Granny  Skater        Guard  Drone       Dog
KindSpeeds      db      1,      4,            2,     3,          3
KindSounds      dw      0,      RollingSound, 0,     FlybySound, 0

ClearEnemies proc uses bx
        mov     Alarm, 0
        mov     bx, offset EnemyArray
        .repeat
            mov     [bx].EnemyType.Active, 0
            add     bx, sizeof EnemyType
        .until bx == EnemiesEnd
        ret
ClearEnemies endp

; CheckNewEnemies draws a number from 0 to NewEnemyConst - 1 with RandNum, and calls GenerateEnemy
; if it is below 4 + Shop.Difficulty + 6 * PlayerDifficulty, or 12 more than that in an Alarm.
CheckNewEnemies proc uses ax bx
; BEGIN SOLUTION
        mov     al, 6
        mul     PlayerDifficulty
        movzx   bx, Shop.Difficulty
        add     bx, ax
        add     bx, 4
        .if Alarm
            add     bx, 12
        .endif
        mov     ax, NewEnemyConst - 1
        call    RandNum
        .if ax < bx
            call    GenerateEnemy
        .endif
; END SOLUTION
        ret
CheckNewEnemies endp

; Brings on one of the shop's kinds of enemy, in a random row, if there is room.
GenerateEnemy proc uses ax bx dx si
        mov     bx, offset EnemyArray
        .while [bx].EnemyType.Active
            add     bx, sizeof EnemyType
            cmp     bx, EnemiesEnd
            je      done
        .endw
        call    ChooseEntrance
        jc      done
        mov     ax, lengthof Shop.Kinds - 1
        call    RandNum
        mov     si, ax
        movzx   ax, Shop.Kinds[si]
        .if Alarm
            mov     al, Guard
        .endif
        mov     si, ax
        mov     [bx].EnemyType.Active, 1
        mov     [bx].EnemyType.Kind, al
        shl     al, 2
        add     al, EnemyImages
        mov     [bx].EnemyType.ImageRight, al
        add     al, 2
        mov     [bx].EnemyType.ImageLeft, al
        mov     al, KindSpeeds[si]
        mov     [bx].EnemyType.Speed, al
        add     si, si
        mov     ax, KindSounds[si]
        .if ax && StreakTimer == 0 && Shield == 0       ; the player's own sounds come first
            call    PlayIt
        .endif
done:   ret
GenerateEnemy endp

; Puts an enemy just off one side of the screen, facing in.
; In:  BX = the enemy
; Out: CF = 1 if that place will not do
ChooseEntrance proc uses ax cx dx
        mov     ax, LevelRows - WallRows - 1
        call    RandNum
        imul    dx, ax, TileSize
        add     dx, FloorTop + TileSize / 2
        mov     ax, 1
        call    RandNum
        mov     cl, 1
        .if ax
            mov     ax, ScreenWidth + TileSize
            mov     cl, -1
        .endif
        add     ax, CurrentPosition
        sub     ax, TileSize / 2
        mov     [bx].EnemyType.Position, ax
        mov     [bx].EnemyType.PositionY, dx
        mov     [bx].EnemyType.Direction, cl
        mov     [bx].EnemyType.Sidestep, cl
        call    IsSolid
        .if !carry?
            sub     ax, ThisPlayer.PositionX
            .if sign?
                neg     ax
            .endif
            cmp     ax, FairDistance
        .endif
        ret
ChooseEntrance endp

; MoveEnemies passes each Active enemy to SteerEnemy. Unless that sets CF, the enemy goes Speed
; pixels in its Direction. One that is then more than EnemyRange from the middle of the screen
; stops being Active.
MoveEnemies proc uses ax bx
; BEGIN SOLUTION
        mov     bx, offset EnemyArray
        .repeat
            .if [bx].EnemyType.Active
                call    SteerEnemy
                .if !carry?
                    mov     al, [bx].EnemyType.Speed
                    imul    [bx].EnemyType.Direction
                    add     [bx].EnemyType.Position, ax
                .endif
                mov     ax, [bx].EnemyType.Position
                sub     ax, CurrentPosition
                sub     ax, ScreenWidth / 2
                .if sword ptr ax > EnemyRange || sword ptr ax < -EnemyRange
                    mov     [bx].EnemyType.Active, 0
                .endif
            .endif
            add     bx, sizeof EnemyType
        .until bx == EnemiesEnd
; END SOLUTION
        ret
MoveEnemies endp

; Takes an enemy round the furniture, or after the player. A drone flies over it all.
; In:  BX = the enemy
; Out: CF = 1 if it has used up this frame's move
SteerEnemy proc uses ax cx dx
        cmp     [bx].EnemyType.Kind, Drone
        je      onward
        mov     dx, [bx].EnemyType.PositionY
        mov     ax, dx
        mov     cl, TileSize
        div     cl
        cmp     ah, TileSize / 2
        jne     sidestep                ; it is between two rows

        movsx   ax, [bx].EnemyType.Direction
        imul    ax, TileSize / 2
        add     ax, [bx].EnemyType.Position
        call    IsSolid
        .if carry?
            call    IsSideBlocked
            jnc     sidestep
            neg     [bx].EnemyType.Sidestep
            .if dx == FloorTop + TileSize / 2 || dx == FloorBottom - TileSize / 2
                call    IsSideBlocked   ; in an outside row, there is only one way round
                jnc     sidestep
            .endif
            neg     [bx].EnemyType.Direction
            stc
            ret
        .endif
        .if [bx].EnemyType.Kind == Guard || [bx].EnemyType.Kind == Dog
            call    Hunt
            jc      sidestep
        .endif
onward: clc
        ret
sidestep:
        movsx   ax, [bx].EnemyType.Sidestep
        imul    ax, StrideY
        add     [bx].EnemyType.PositionY, ax
        stc
        ret
SteerEnemy endp

; Now and then, a hunter that has the player ahead of it heads for the player's row. In an alarm,
; one that has gone past turns round.
; In:  BX = the enemy
; Out: CF = 1 if it should sidestep
Hunt    proc uses ax dx
        mov     dx, ThisPlayer.PositionX
        sub     dx, [bx].EnemyType.Position
        movsx   ax, [bx].EnemyType.Direction
        imul    dx, ax                  ; how far ahead the player is
        .if Alarm && sword ptr dx < -ChaseDistance
            neg     [bx].EnemyType.Direction
        .endif
        mov     ax, 15
        call    RandNum
        .if ax == 0 && sword ptr dx > ChaseDistance
            mov     dx, ThisPlayer.PositionY
            sub     dx, [bx].EnemyType.PositionY
            .if sword ptr dx > Reach || sword ptr dx < -Reach
                or      dh, 1           ; its sign, as 1 or -1
                mov     [bx].EnemyType.Sidestep, dh
                call    IsSideBlocked
                cmc
                ret
            .endif
        .endif
        clc
        ret
Hunt    endp

; In:  BX = an enemy
; Out: CF = 1 if it cannot stand in the next row, the way that it sidesteps
IsSideBlocked proc uses ax dx
        movsx   dx, [bx].EnemyType.Sidestep
        imul    dx, TileSize
        add     dx, [bx].EnemyType.PositionY
        mov     ax, [bx].EnemyType.Position
        call    IsBlocked
        ret
IsSideBlocked endp

; Draws the enemies in one row of the floor.
; In: CX = the y of the row's top
DrawEnemies proc uses ax bx dx si
        mov     bx, offset EnemyArray
        .repeat
            mov     dx, [bx].EnemyType.PositionY
            mov     ax, dx
            sub     ax, cx
            .if [bx].EnemyType.Active && ax < TileSize
                movzx   si, [bx].EnemyType.ImageRight
                .if [bx].EnemyType.Direction != 1
                    movzx   si, [bx].EnemyType.ImageLeft
                .endif
                .if FrameCount & 4 && GameOver == Playing
                    inc     si
                .endif
                mov     ax, [bx].EnemyType.Position
                call    DrawPerson
            .endif
            add     bx, sizeof EnemyType
        .until bx == EnemiesEnd
        ret
DrawEnemies endp

cseg    ends
        end
