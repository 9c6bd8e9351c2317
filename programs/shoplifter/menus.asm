; The main, option and level menus, and the page of help.

        include shop.inc

Centre          equ     ScreenWidth / 2
ChaseRow        equ     FloorBottom - 5
CaptionStars    equ     13              ; where a shop's caption has its three stars

cseg    segment
        assume  cs:cseg, ds:cseg

MenuChoice      dw      GameOnePlyr
MainMenuImg     db      'art\mainmenu.bmp', 0
OptionMenuImg   db      'art\option.bmp', 0
GameMenuImg     db      'art\gamemenu.bmp', 0

; ---- The main menu

MainButtons     ButtonType <Centre, 48, OneText, OneHint>
                ButtonType <Centre, 65, TwoText, TwoHint>
                ButtonType <Centre, 82, OptionsText, OptionsHint>
                ButtonType <Centre, 99, HelpText, HelpHint>
                ButtonType <Centre, 116, QuitText, QuitHint>
OneText         db      'One player', 0
OneHint         db      'Raid six shops, and fly to Hawaii', 0
TwoText         db      'Two players', 0
TwoHint         db      'Race a rival on a linked machine', 0
OptionsText     db      'Options', 0
OptionsHint     db      'Difficulty and sound', 0
HelpText        db      'How to play', 0
HelpHint        db      'The keys, the loot and the crowd', 0
QuitText        db      'Quit', 0
QuitHint        db      'Go back to class', 0

; Out: MenuChoice
MainMenu proc uses ax cx dx si
        mov     ax, TitleTune
        call    PlayIt
        mov     ax, MallScene
        call    LoadLevel
        mov     dx, offset MainMenuImg
        call    OpenScreen
        mov     si, offset MainButtons
        mov     cx, GameQuit + 1
        .repeat
            call    DrawBackdrop
            call    DrawChase
            call    DrawTitle
            call    RunButtons
        .until ax != NoButton
        mov     MenuChoice, ax
        ret
MainMenu endp

; The thief runs across the screen, with a dog and a guard behind.
DrawChase proc uses ax bx dx si
        imul    ax, FrameCount, 2
        and     ax, 511
        add     ax, CurrentPosition
        mov     dx, ChaseRow
        mov     bx, FrameCount
        shr     bx, 2
        and     bx, 1
        irp     image, <ThiefImages, EnemyImages + 4 * Dog, EnemyImages + 4 * Guard>
        sub     ax, 34
        lea     si, [bx + image]
        call    DrawPerson
        endm
        ret
DrawChase endp

; ---- Options

OptionButtons   ButtonType <Centre, 60, ?, DifficultyHint>
                ButtonType <Centre, 80, ?, MusicHint>
                ButtonType <Centre, 100, ?, EffectsHint>
                ButtonType <Centre, 128, BackText, BackHint>
Difficulties    dw      EasyText, NormalText, HardText
MusicStates     dw      NoMusicText, MusicText
EffectStates    dw      NoEffectsText, EffectsText
EasyText        db      'Crowd:   Easy', 0
NormalText      db      'Crowd: Normal', 0
HardText        db      'Crowd:   Hard', 0
NoMusicText     db      'Music:    Off', 0
MusicText       db      'Music:     On', 0
NoEffectsText   db      'Effects:  Off', 0
EffectsText     db      'Effects:   On', 0
BackText        db      'Back', 0
DifficultyHint  db      'How many people get in your way', 0
MusicHint       db      'Tunes to steal by', 0
EffectsHint     db      'Bleeps, skates and sirens', 0
BackHint        db      'To the main menu', 0

; Makes a button's caption the entry of a table that a setting picks.
caption macro   button, table, setting
        movzx   bx, setting
        add     bx, bx
        mov     ax, table[bx]
        mov     OptionButtons[button * sizeof ButtonType].Caption, ax
        endm

OptionMenu proc uses ax bx cx dx si
        mov     dx, offset OptionMenuImg
        call    OpenScreen
        mov     si, offset OptionButtons
        mov     cx, 4
        .repeat
            caption 0, Difficulties, PlayerDifficulty
            caption 1, MusicStates, MusicOn
            caption 2, EffectStates, EffectsOn
            call    DrawBackdrop
            call    DrawTitle
            call    RunButtons
            .if ax == 0
                inc     PlayerDifficulty
                .if PlayerDifficulty == lengthof Difficulties
                    mov     PlayerDifficulty, 0
                .endif
            .elseif ax == 1
                xor     MusicOn, 1
                call    KillMidi
                mov     ax, TitleTune
                call    PlayIt
            .elseif ax == 2
                xor     EffectsOn, 1
            .endif
        .until ax == 3
        ret
OptionMenu endp

; ---- Help

HelpButton      ButtonType <Centre, 163, BackText, BackHint>
HelpLines       db      Yellow, 9, 'Fill your bag, then find the exit.', 0
                db      White, 22, 'Arrows walk. Space grabs. P pauses.', 0
                db      White, 32, 'Shift dashes straight through people.', 0
                db      White, 82, 'Grab things quickly for a bonus.', 0
                db      White, 92, 'Necklaces set off the alarm!', 0
                db      White, 143, 'Each of them costs you a life.', 0, 0
PriceText       db      '$#', 0
ExtrasText      db      'life time', 0

HelpScreen proc uses ax cx dx si
        mov     dx, FullLight
        call    SetLighting
        mov     Hovered, 0
        mov     si, offset HelpButton
        mov     cx, 1
        .repeat
            call    DrawHelp
            call    RunButtons
        .until ax != NoButton
        ret
HelpScreen endp

DrawHelp proc
        pusha
        call    DrawFooter
        mov     di, Origin
        mov     cx, ScreenWidth
        mov     dx, FloorBottom
        mov     ax, Steel shl 8 + Slate
        call    DrawPanel
        mov     di, offset HelpLines
        mov     cx, Centre
        .repeat                         ; each line has its colour and its y, and then its text
            mov     bl, [di]
            movzx   dx, byte ptr [di + 1]
            add     di, 2
            call    PrintCentred
            .repeat
                inc     di
            .until byte ptr [di - 1] == 0
        .until byte ptr [di] == 0
        call    DrawPrices
        mov     di, Origin + 110 * Pitch + Centre - 2 * 40 - TileSize / 2
        mov     si, EnemyImages
        .repeat
            call    DrawCharacter
            add     di, 40
            add     si, 4
        .until si == NumChars
        popa
        ret
DrawHelp endp

; Draws each item, with what it is worth.
DrawPrices proc uses ax bx cx dx si di
        mov     si, Cash - FirstTile
        mov     cx, 20
        .repeat
            mov     dx, 46
            call    PixelOffset
            sub     di, TileSize / 2
            call    DrawTileTrans
            imul    bx, si, 2
            mov     ax, ItemValues[bx - 2 * (Cash - FirstTile)]
            mov     di, offset PriceText
            call    Format
            mov     dx, 67
            mov     bl, Yellow
            .if ax
                call    PrintCentred
            .endif
            add     cx, 34
            inc     si
        .until si > Clock - FirstTile
        mov     cx, 20 + 34 * 7 + 22
        mov     di, offset ExtrasText
        mov     bl, Cyan
        call    PrintCentred
        ret
DrawPrices endp

; ---- The level menu

ShopButtons     ButtonType <84, 60, Shop1Text, Shop1Hint>
                ButtonType <84, 80, Shop2Text, Shop2Hint>
                ButtonType <84, 100, Shop3Text, Shop3Hint>
                ButtonType <236, 60, Shop4Text, Shop4Hint>
                ButtonType <236, 80, Shop5Text, Shop5Hint>
                ButtonType <236, 100, Shop6Text, Shop6Hint>
                ButtonType <Centre, 128, BackText, BackHint>
Shop1Text       db      '1 Threads    ...', 0
Shop2Text       db      '2 Food Court ...', 0
Shop3Text       db      '3 Toy Barn   ...', 0
Shop4Text       db      '4 Gadget Hut ...', 0
Shop5Text       db      '5 Arcade     ...', 0
Shop6Text       db      '6 Carat & Co ...', 0
Shop1Hint       db      'Mostly grannies. Pays for the taxi.', 0
Shop2Hint       db      'Mind the skaters. Pays for lunch.', 0
Shop3Hint       db      'A dog is loose. Pays for a surfboard.', 0
Shop4Hint       db      'Drones fly over all. Pays for a tour.', 0
Shop5Hint       db      'Everyone is fast. Pays for the hotel.', 0
Shop6Hint       db      'Alarms galore. Pays for the flight.', 0
FundText        db      'Hawaii fund: $#   Shops: # of 6', 0

; Behind the buttons is the shop that is lit.
; Out: SelectedLevel, or ExitFlag = 1 to go back
GameMenu proc uses ax bx cx dx si
        mov     ax, TitleTune
        call    PlayIt
        mov     dx, offset GameMenuImg
        call    OpenScreen
        call    AwardStars
        push    SelectedLevel
        pop     Hovered
        mov     bx, NoButton            ; the shop that is loaded
        mov     si, offset ShopButtons
        mov     cx, NumLevels + 1
        .repeat
            mov     ax, Hovered
            .if ax != bx && ax < NumLevels
                call    LoadLevel
                mov     bx, ax
            .endif
            call    DrawBackdrop
            call    DrawTitle
            call    PrintFund
            call    RunButtons
        .until ax != NoButton
        .if ax == NumLevels
            mov     ExitFlag, 1
        .else
            mov     SelectedLevel, ax
            mov     ExitFlag, 0
        .endif
        ret
GameMenu endp

; Writes each shop's stars into its caption.
AwardStars proc uses ax bx si di
        mov     si, 0
        .repeat
            imul    bx, si, sizeof ButtonType
            mov     di, ShopButtons[bx].Caption
            mov     bx, 0
            .repeat
                mov     al, DotSign
                .if bl < Stars[si]
                    mov     al, StarSign
                .endif
                mov     [di + bx + CaptionStars], al
                inc     bx
            .until bx == 3
            inc     si
        .until si == NumLevels
        ret
AwardStars endp

PrintFund proc uses ax bx cx dx di
        call    CountFund
        mov     di, offset FundText
        call    Format
        mov     cx, Centre
        mov     dx, 170
        mov     bl, Yellow
        call    PrintCentred
        ret
PrintFund endp

cseg    ends
        end
