; Effects from WAV files, through SoundLib291, and music from XMI files, through MIDPAK.
; The game runs without either, in silence.

        include shop.inc

MIDPAK          equ     66h
MIDI_PLAY       equ     0702h
MIDI_REGISTER   equ     0704h
MIDI_STOP       equ     0705h
MIDI_STATUS     equ     070Ch
MIDI_DONE       equ     2
NoTune          equ     0FFh

; A file of either kind is made of chunks, and each starts like this.
ChunkType struc
Tag             dd      ?
Bytes           dd      ?               ; of what follows. XMI has the high byte first.
ChunkType ends

Wave    struc                           ; the chunk "fmt "
                ChunkType <>
Encoding        dw      ?               ; 1 for plain samples
Channels        dw      ?
SampleRate      dd      ?
ByteRate        dd      ?
BlockBytes      dw      ?
SampleBits      dw      ?
Wave    ends

cseg    segment
        assume  cs:cseg, ds:cseg
        extrn   SB_Init:near, SB_Clean:near, SB_Play:near, SB_Stop:near

SoundFXZero     db      'sound\pickitem.wav', 0
SoundFXOne      db      'sound\caught.wav', 0
SoundFXTwo      db      'sound\rolling.wav', 0
SoundFXThree    db      'sound\flyby.wav', 0
SoundFXFour     db      'sound\alarm.wav', 0
SoundFXFive     db      'sound\chime.wav', 0
SoundFiles      dw      SoundFXZero, SoundFXOne, SoundFXTwo, SoundFXThree, SoundFXFour, SoundFXFive
MidiZero        db      'sound\title.xmi', 0
MidiOne         db      'sound\sneak.xmi', 0
MidiTwo         db      'sound\funk.xmi', 0
MidiThree       db      'sound\chase.xmi', 0
MidiFour        db      'sound\aloha.xmi', 0
MidiFiles       dw      MidiZero, MidiOne, MidiTwo, MidiThree, MidiFour
NotASound       db      ': it must be a WAV of up to 8,192 samples, 8-bit, mono and 11,025 Hz.'
                db      CR, LF, 0
NotATune        db      ': it must be a whole XMI file, of up to 24,000 bytes.', CR, LF, 0

EffectsOn       db      1
MusicOn         db      1
HasCard         db      0
HasMidpak       db      0
SoundLengths    dw      NumSounds dup (0)
sbuf            dw      ?               ; the part of DmaArea that the card plays from
sbuf_page       db      ?               ; the same place, as the DMA controller knows it
sbuf_offset     dw      ?
MidiLength      dw      0
CurrentTune     db      NoTune

; PlayIt is how the game asks for any sound. An effect goes to PlaySoundFX, if EffectsOn. A tune's
; entry of MidiFiles goes to PlayMidi, if MusicOn and it is not the CurrentTune, which it becomes.
; In: AH = 0 for a tune or 1 for an effect, AL = its number
PlayIt  proc uses bx dx
; BEGIN SOLUTION
        .if ah
            .if EffectsOn
                mov     dl, al
                call    PlaySoundFX
            .endif
        .elseif MusicOn && al != CurrentTune
            movzx   bx, al
            add     bx, bx
            mov     dx, MidiFiles[bx]
            call    PlayMidi
            mov     CurrentTune, al
        .endif
; END SOLUTION
        ret
PlayIt  endp

; Loads the effects and tries the tunes, or ends the program with a message.
LoadSounds proc uses bx dx si di
        mov     si, offset NotASound
        mov     dx, 0
        .repeat
            imul    di, dx, 2
            mov     bx, SoundFiles[di]
            call    LoadSoundFX
            .if carry?
                mov     dx, bx
                jmp     RejectFile
            .endif
            inc     dx
        .until dx == NumSounds
        mov     di, 0
        .repeat
            mov     dx, MidiFiles[di]
            call    LoadMidi
            add     di, 2
        .until di == 2 * NumTunes
        call    FindMidpak
        ret
LoadSounds endp

; ---- Effects

; Out: CF = 1 if there is no Sound Blaster
InitSoundFX proc uses ax bx
        mov     bx, offset DmaArea
        mov     ax, seg DmaArea
        movzx   eax, ax
        shl     eax, 4
        movzx   ebx, bx
        add     eax, ebx                ; the physical address
        .if ax > 10000h - SoundBytes    ; DMA cannot cross into the next 64 KB, so start there
            sub     bx, ax
            mov     ax, 0
            add     eax, 10000h
        .endif
        mov     sbuf, bx
        mov     sbuf_offset, ax
        shr     eax, 16
        mov     sbuf_page, al
        call    SB_Init
        setnc   HasCard
        ret
InitSoundFX endp

KillSoundFX proc
        .if HasCard
            call    SB_Stop
            call    SB_Clean
            mov     HasCard, 0
        .endif
        ret
KillSoundFX endp

; LoadSoundFX reads a file with ReadFile, and has FindSamples check it. From 1 to SoundBytes samples
; are copied to SoundBank + DL * SoundBytes, and their number goes in entry DL of SoundLengths.
; In:  BX = the file's name, DL = the effect's number
; Out: CF = 1 if the file will not do
LoadSoundFX proc uses ax bx cx dx si di ds es
; BEGIN SOLUTION
        xchg    bx, dx
        call    ReadFile
        call    FindSamples
        .if carry? || cx == 0 || cx > SoundBytes
            stc
            ret
        .endif
        mov     bh, 0
        imul    di, bx, SoundBytes
        add     di, offset SoundBank
        add     bx, bx
        mov     SoundLengths[bx], cx
        push    es
        pop     ds
        mov     ax, seg SoundBank
        mov     es, ax
        rep movsb
        clc
; END SOLUTION
        ret
LoadSoundFX endp

; In:  ES:SI = a WAV file, CX = its length
; Out: ES:SI = its samples, CX = how many; or CF = 1 if it is damaged or of another format
FindSamples proc uses ax bx dx
        .if cx < 12 || dword ptr es:[si] != 'FFIR' || dword ptr es:[si + 8] != 'EVAW'
            jmp     damaged
        .endif
        mov     dx, si
        add     dx, cx                  ; the end
        add     si, 12
        mov     bl, 0                   ; whether the format has been seen
        .while 1
            mov     ecx, es:[si].ChunkType.Bytes
            call    CheckChunk
            jc      damaged
            .break .if es:[si].ChunkType.Tag == 'atad'
            .if es:[si].ChunkType.Tag == ' tmf'
                .if es:[si].Wave.Encoding != 1 || es:[si].Wave.Channels != 1
                    jmp     damaged
                .elseif es:[si].Wave.SampleBits != 8 || es:[si].Wave.SampleRate != 11025
                    jmp     damaged
                .endif
                mov     bl, 1
            .endif
            call    SkipChunk
        .endw
        add     si, sizeof ChunkType
        cmp     bl, 1
        ret
damaged:
        stc
        ret
FindSamples endp

; In:  SI = a chunk, ECX = the length that it claims, DX = the end of its file
; Out: CF = 1 if it does not fit
CheckChunk proc uses ax
        mov     ax, dx
        sub     ax, si
        .if !carry?
            sub     ax, sizeof ChunkType
            .if !carry?
                movzx   eax, ax
                cmp     eax, ecx
            .endif
        .endif
        ret
CheckChunk endp

; In:  SI = a chunk, CX = its length
; Out: SI = the next, which starts at an even offset
SkipChunk proc
        add     si, cx
        add     si, sizeof ChunkType + 1
        and     si, not 1
        ret
SkipChunk endp

; PlaySoundFX stops any effect that is playing, copies this one's samples to sbuf in DmaArea's
; segment, and has SB_Play play them once: BL = sbuf_page, AX = sbuf_offset, CX = DX = the length,
; BH = 0.
; In:  DL = the effect's number
; Out: CF = 1, with nothing done, unless HasCard
PlaySoundFX proc uses ax bx cx dx si di es
; BEGIN SOLUTION
        .if !HasCard
            stc
            ret
        .endif
        call    SB_Stop
        movzx   bx, dl
        imul    si, bx, SoundBytes
        add     si, offset SoundBank
        add     bx, bx
        mov     dx, SoundLengths[bx]
        mov     di, sbuf
        mov     ax, seg SoundBank
        mov     es, ax
        mov     cx, dx
        add     cx, 3
        shr     cx, 2
        rep movs dword ptr es:[di], dword ptr es:[si]
        mov     cx, dx
        mov     ax, sbuf_offset
        mov     bl, sbuf_page
        mov     bh, 0
        call    SB_Play
        clc
; END SOLUTION
        ret
PlaySoundFX endp

; ---- Music. MIDPAK may change AX, BX, CX and DX.

; The driver has its name just before its handler.
FindMidpak proc uses ax bx es
        mov     ax, 3500h + MIDPAK
        int     21h
        .if bx >= 6 && dword ptr es:[bx - 6] == 'IDIM'
            mov     HasMidpak, 1
        .endif
        ret
FindMidpak endp

; Fills MidiBuffer and MidiLength, or ends the program with a message. Stop the music first.
; In: DX = the file's name
LoadMidi proc uses cx si di es
        call    ReadFile
        call    CheckXmi
        .if carry? || cx > MusicBytes
            mov     si, offset NotATune
            jmp     RejectFile
        .endif
        mov     MidiLength, cx
        mov     di, offset MidiBuffer
        rep movs byte ptr es:[di], byte ptr es:[si]
        ret
LoadMidi endp

; In:  ES:SI = a file, CX = its length
; Out: CF = 1 unless its chunks fit, as far as one of events
CheckXmi proc uses cx dx si
        mov     dx, si
        add     dx, cx
        .if dword ptr es:[si] != 'MROF'
            stc
            ret
        .endif
        .while 1
            mov     ecx, es:[si].ChunkType.Bytes
            xchg    cl, ch
            rol     ecx, 16
            xchg    cl, ch
            call    CheckChunk
            .break .if carry? || es:[si].ChunkType.Tag == 'TNVE'
            .if es:[si].ChunkType.Tag == 'MROF' || es:[si].ChunkType.Tag == ' TAC'
                mov     cx, 4           ; these hold a name, and then more chunks
            .endif
            call    SkipChunk
        .endw
        ret
CheckXmi endp

; PlayMidi does nothing unless HasMidpak. It calls KillMidi and LoadMidi, registers MidiBuffer with
; the driver (CX:BX = the data, DI:SI = MidiLength), and plays sequence BX = 0.
; In: DX = the file's name
PlayMidi proc uses ax bx cx dx si di
; BEGIN SOLUTION
        .if HasMidpak
            call    KillMidi
            call    LoadMidi
            mov     cx, seg MidiBuffer
            mov     bx, offset MidiBuffer
            mov     di, 0
            mov     si, MidiLength
            mov     ax, MIDI_REGISTER
            int     MIDPAK
            mov     bx, 0
            mov     ax, MIDI_PLAY
            int     MIDPAK
        .endif
; END SOLUTION
        ret
PlayMidi endp

; RepeatMidi is called every frame. If HasMidpak and the driver's status is MIDI_DONE, it plays
; sequence 0 again.
RepeatMidi proc uses ax bx cx dx
; BEGIN SOLUTION
        .if HasMidpak
            mov     ax, MIDI_STATUS
            int     MIDPAK
            .if ax == MIDI_DONE
                mov     bx, 0
                mov     ax, MIDI_PLAY
                int     MIDPAK
            .endif
        .endif
; END SOLUTION
        ret
RepeatMidi endp

KillMidi proc uses ax bx cx dx
        mov     CurrentTune, NoTune
        .if HasMidpak
            mov     ax, MIDI_STOP
            int     MIDPAK
        .endif
        ret
KillMidi endp

cseg    ends
        end
