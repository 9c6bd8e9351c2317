; ShopLifter: raid six shops to pay for a trip to Hawaii. This module starts and ends the program,
; owns the large buffers, and reads files.

        include shop.inc

TempBytes       equ     40000

stkseg  segment use16 stack
        dw      1024 dup (?)
stkseg  ends

TileSeg segment
TileArray       db      MaskOffset + NumTiles * TileBytes dup (?)
TileSeg ends

ImageSeg segment
CharacterArray  db      NumChars * CharBytes dup (?)
TitleImage      db      MaskOffset + TitleWidth * TitleHeight dup (?)   ; and the masks of both
ImageSeg ends

DoubleBTempSeg segment
DoubleBuffer    db      BufferBytes dup (?)     ; at offset 0
DoubleBTempSeg ends

FileSeg segment
TempBuf         db      TempBytes dup (?)       ; the file that was read last, at offset 0
MidiBuffer      db      MusicBytes dup (?)
FileSeg ends

SoundSeg segment
SoundBank       db      NumSounds * SoundBytes dup (?)
DmaArea         db      2 * SoundBytes - 1 dup (?)
SoundSeg ends

cseg    segment
        assume  cs:cseg, ds:cseg

IsStarted       db      0
TitleFiles      dw      MainMenuImg, OptionMenuImg, GameMenuImg, WonImg, LostImg, AlohaImg
CannotUse       db      'ShopLifter cannot use ', 0
NotFound        db      ': it is missing.', CR, LF, 0
TooBig          db      ': it is too big.', CR, LF, 0
Farewell        db      'Thank you for not shopping with us.', CR, LF, 0

main    proc
        mov     ax, cs
        mov     ds, ax
        cld
        call    LoadEverything
        call    StartUp
        .repeat
            call    MainMenu
            .if MenuChoice == GameOptions
                call    OptionMenu
            .elseif MenuChoice == GameHelp
                call    HelpScreen
            .elseif MenuChoice != GameQuit
                call    DoGame
            .endif
        .until MenuChoice == GameQuit
        call    ShutDown
        mov     si, offset Farewell
        call    WriteText
        mov     ax, 4C00h
        int     21h
main    endp

; Reads every file once, so that a bad one is reported now and not in the middle of a game.
LoadEverything proc uses ax bx dx
        call    LoadFont
        call    LoadTiles
        call    LoadCharacters
        call    LoadSounds
        mov     bx, 0
        .repeat
            mov     dx, TitleFiles[bx]
            call    LoadTitle
            add     bx, 2
        .until bx == sizeof TitleFiles
        mov     ax, 0
        .repeat
            call    LoadLevel
            inc     ax
        .until ax > BeachScene
        ret
LoadEverything endp

StartUp proc uses ax
        mov     ax, 0013h               ; 320 by 200, in 256 colours
        int     10h
        call    InitBuffer
        call    Randomize
        call    InitSoundFX             ; with no card, the game is silent
        call    TimerInstall
        call    KbdInstall
        call    MouseInstall
        mov     IsStarted, 1
        ret
StartUp endp

; Undoes StartUp, if that has run.
ShutDown proc uses ax
        .if IsStarted
            call    CloseNetwork
            call    MouseUninstall
            call    KbdUninstall
            call    TimerUninstall
            call    KillMidi
            call    KillSoundFX
            mov     ax, 0003h
            int     10h
        .endif
        ret
ShutDown endp

; Reads a whole file into TempBuf, or ends the program with a message.
; In:  DX = its name, ending in 0
; Out: ES:SI = TempBuf, CX = the file's length
ReadFile proc uses ax bx
        mov     ax, 3D00h               ; open
        int     21h
        mov     si, offset NotFound
        jc      RejectFile
        mov     bx, ax
        push    ds
        push    dx
        mov     ax, seg TempBuf
        mov     es, ax
        mov     ds, ax
        mov     dx, offset TempBuf
        mov     cx, TempBytes
        mov     ah, 3Fh                 ; read
        int     21h
        pop     dx
        pop     ds
        jc      RejectFile
        mov     cx, ax
        mov     ah, 3Eh                 ; close
        int     21h
        mov     si, offset TooBig
        cmp     cx, TempBytes
        je      RejectFile
        mov     si, offset TempBuf
        ret
ReadFile endp

; Ends the program, saying what is wrong with a file.
; In: DX = its name, SI = the rest of the sentence
RejectFile proc
        call    ShutDown
        push    si
        mov     si, offset CannotUse
        call    WriteText
        mov     si, dx
        call    WriteText
        pop     si
        call    WriteText
        mov     ax, 4C01h
        int     21h
RejectFile endp

; Prints through DOS.
; In: SI = text, ending in 0
WriteText proc uses ax dx si
        .while byte ptr [si]
            mov     dl, [si]
            mov     ah, 02h
            int     21h
            inc     si
        .endw
        ret
WriteText endp

cseg    ends
        end     main
