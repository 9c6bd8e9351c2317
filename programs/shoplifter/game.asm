; One raid on one shop, from the first frame to the last.

        include shop.inc

cseg    segment
        assume  cs:cseg, ds:cseg

Shops           ShopType <1, 60, low SneakTune, <Granny, Granny, Granny, Guard>>
                ShopType <2, 60, low FunkTune, <Granny, Granny, Skater, Guard>>
                ShopType <3, 60, low SneakTune, <Granny, Skater, Skater, Dog>>
                ShopType <4, 60, low FunkTune, <Granny, Drone, Drone, Guard>>
                ShopType <5, 60, low ChaseTune, <Skater, Skater, Drone, Dog>>
                ShopType <6, 60, low ChaseTune, <Guard, Guard, Drone, Dog>>
Shop            ShopType <>             ; the one being played

SelectedLevel   dw      0
PlayerDifficulty db     1               ; 0 is easy, and 2 is hard
GameOver        db      Playing
Quota           dw      ?               ; the dollars that open the exit
TimeLeft        dw      ?               ; in frames
ExitX           dw      ?
PausedText      db      'Paused. P goes on.', 0

; Plays the shops that the player chooses, until they leave the level menu.
DoGame  proc uses ax
        .while 1
            call    GameMenu
            .break .if ExitFlag
            .if MenuChoice == GameOnePlyr
                call    PlayLevel
                call    ShowResult
            .else
                mov     al, PlayerDifficulty    ; the race may be at the rival's
                call    InitNetwork
                .if !carry?
                    call    PlayLevel
                    call    ShowVerdict
                .endif
                call    CloseNetwork
                mov     PlayerDifficulty, al
            .endif
        .endw
        ret
DoGame  endp

PlayLevel proc
        call    StartLevel
        .repeat
            call    DrawWorld
            call    DrawPopup
            call    DrawStatus
            call    DisplayChat
            call    ShowFrame
            call    LightShop
            call    CheckKeys
            call    UpdateWorld
            .if TwoPlayer
                call    KeepInTouch
                .if (Exit || Lost) && GameOver == Playing
                    mov     GameOver, StillInside
                .endif
            .endif
        .until GameOver != Playing
        mov     Shield, 0               ; or the player might stay in a blink
        ret
PlayLevel endp

StartLevel proc uses ax bx cx dx si di es
        push    ds
        pop     es
        imul    si, SelectedLevel, sizeof ShopType
        add     si, offset Shops
        mov     di, offset Shop
        mov     cx, sizeof ShopType
        rep movsb
        movzx   ax, Shop.Seconds
        imul    ax, FrameRate
        mov     TimeLeft, ax
        movzx   ax, Shop.Tune
        call    PlayIt

        mov     ax, SelectedLevel
        call    LoadLevel
        mov     bl, ExitMat
        call    FindItem
        mov     ExitX, ax
        call    SumLoot                 ; the quota is three quarters of it, in round tens
        mov     dx, 3
        mul     dx
        mov     bx, 40
        div     bx
        imul    ax, 10
        mov     Quota, ax

        call    PlacePlayer
        call    ClearEnemies
        call    ForgetInput
        mov     GameOver, Playing
        ret
StartLevel endp

; Moves everything on by one frame.
UpdateWorld proc
        call    CheckDash
        call    MovePlayer
        call    MoveEnemies
        call    CheckNewEnemies
        call    CheckPickUp
        .if GameOver == Playing
            call    CheckCollision
        .endif
        .if Alarm
            dec     Alarm
        .endif
        dec     TimeLeft
        .if zero? && GameOver == Playing
            mov     GameOver, StillInside
        .endif
        ret
UpdateWorld endp

; Draws the shop, and then its people from the back row to the front.
DrawWorld proc uses ax cx
        call    DrawBackground
        call    DrawLevelTiles
        call    DrawRival
        mov     cx, FloorTop
        .repeat
            call    DrawEnemies
            mov     ax, ThisPlayer.PositionY
            sub     ax, cx
            .if ax < TileSize
                call    DrawPlayer
            .endif
            add     cx, TileSize
        .until cx == FloorBottom
        ret
DrawWorld endp

; The lights throb red, about once a second, while the alarm rings.
LightShop proc uses dx
        movzx   dx, Alarm
        .if dx & 16
            not     dx
        .endif
        and     dx, 15
        shr     dx, 1
        imul    dx, -011h               ; less green and blue
        add     dx, FullLight
        call    SetLighting
        ret
LightShop endp

; Handles the keys that do not move the player.
CheckKeys proc uses ax
        .if TwoPlayer
            call    RunChat
        .else
            call    GetKey
            .if al == 'p' || al == 'P'
                call    WaitInPause
            .endif
        .endif
        .if ExitFlag
            mov     GameOver, GaveUp
        .endif
        ret
CheckKeys endp

WaitInPause proc uses ax bx di
        call    DrawFooter
        mov     di, offset PausedText
        mov     bl, White
        call    PrintHint
        .repeat
            call    ShowFrame
            call    GetKey
        .until al == 'p' || al == 'P' || ExitFlag
        ret
WaitInPause endp

cseg    ends
        end
