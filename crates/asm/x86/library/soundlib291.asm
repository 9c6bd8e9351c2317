; SoundLib291: plays 8-bit samples on a Sound Blaster, about 11,000 a second.
;
; Every routine is near, keeps every register, and works whatever DS holds.

        public  SB_Init, SB_Clean, SB_Play, SB_SingleCycle, SB_Stop, SB_SetCallback

; The card's ports, from its base address
MIXER_INDEX     equ     04h
DSP_RESET       equ     06h
DSP_REPLY       equ     0Ah
DSP_COMMAND     equ     0Ch
DSP_STATUS      equ     0Eh             ; reading it also acknowledges the interrupt

; Its commands
PLAY_ONCE       equ     14h
PLAY_BLOCKS     equ     1Ch
SET_RATE        equ     40h
SET_BLOCK       equ     48h
HALT_DMA        equ     0D0h
SPEAKER_ON      equ     0D1h
SPEAKER_OFF     equ     0D3h
TIME_CONSTANT   equ     165             ; 1,000,000 / (256 - 165) = 10,989 samples a second

DMA_MASK        equ     0Ah
DMA_MODE        equ     0Bh
DMA_LOW_FIRST   equ     0Ch
READ_FOR_EVER   equ     58h

PIC_COMMAND     equ     20h
PIC_MASK        equ     21h
END_INTERRUPT   equ     20h

cseg    segment public 'CODE'
        assume  cs:cseg, ds:nothing, es:nothing
        .186

base            dw      0
line            db      0
channel         db      0
is_ready        db      0
was_masked      db      0               ; the line's bit, if it was set before SB_Init
old_handler     dd      0
callback        dd      0
page_ports      db      87h, 83h, 81h, 82h
setting_name    db      'BLASTER='
NAME_LENGTH     equ     $ - setting_name

; Finds the card, resets it and takes its interrupt. Call SB_Clean before the program ends.
; Out: carry set if there is no card
SB_Init proc    near
        cmp     is_ready, 0
        jne     init_done               ; with the carry clear
        pusha
        push    ds
        push    es
        call    read_settings
        jc      init_restore
        call    reset_card
        jc      init_restore
        call    take_interrupt
        mov     al, SPEAKER_ON
        call    command
        mov     dx, base
        add     dx, MIXER_INDEX
        mov     ax, 0000h               ; register in AL, value in AH: reset the mixer
        out     dx, ax
        mov     ax, 0FF04h              ; full volume for samples
        out     dx, ax
        mov     is_ready, 1
        clc
init_restore:
        pop     es
        pop     ds
        popa
init_done:
        ret
SB_Init endp

; Silences the card, and gives its interrupt back.
SB_Clean proc   near
        cmp     is_ready, 0
        je      clean_done
        pusha
        push    ds
        mov     al, SPEAKER_OFF
        call    command
        call    reset_card
        in      al, PIC_MASK
        or      al, was_masked
        out     PIC_MASK, al
        mov     ax, 2508h
        add     al, line
        lds     dx, old_handler
        int     21h
        mov     is_ready, 0
        pop     ds
        popa
clean_done:
        ret
SB_Clean endp

; Plays a buffer, in place of whatever was playing. The buffer must lie within one 64 KB page.
; In: BL = the page, which is the top four bits of the physical address
;     AX = the rest of that address
;     CX = the buffer's length
;     DX = how many bytes to play before each callback
;     BH = 0 to stop at the first callback, or 1 to go round and round the buffer
SB_Play proc    near
        cmp     is_ready, 0
        je      play_done
        pusha
        call    SB_Stop
        push    dx
        call    point_dma
        pop     cx
        mov     al, PLAY_ONCE
        cmp     bh, 0
        je      play_length
        mov     al, SET_BLOCK
play_length:
        call    command_with_length
        cmp     bh, 0
        je      play_started
        mov     al, PLAY_BLOCKS
        call    command
play_started:
        popa
play_done:
        ret
SB_Play endp

; Ends a looping sound: one more block follows the one that is playing.
; In: CX = the length of that last block
SB_SingleCycle proc near
        push    ax
        mov     al, PLAY_ONCE
        call    command_with_length
        pop     ax
        ret
SB_SingleCycle endp

; Stops the sound at once.
SB_Stop proc    near
        push    ax
        mov     al, HALT_DMA
        call    command
        pop     ax
        ret
SB_Stop endp

; Names the routine to call after each block. It is far, runs with interrupts off, and must keep
; every register but AX and DX.
; In: ES:BX = the routine, or 0:0 for none
SB_SetCallback proc near
        pushf
        cli
        mov     word ptr callback, bx
        mov     word ptr callback + 2, es
        popf
        ret
SB_SetCallback endp

block_ended proc far
        push    ax
        push    dx
        mov     dx, base
        add     dx, DSP_STATUS
        in      al, dx
        mov     al, END_INTERRUPT
        out     PIC_COMMAND, al
        mov     ax, word ptr callback
        or      ax, word ptr callback + 2
        jz      block_done
        call    callback
block_done:
        pop     dx
        pop     ax
        iret
block_ended endp

; Sends the card a byte, if one has been found.
; In: AL = the byte
command proc    near
        push    dx
        mov     dx, base
        test    dx, dx
        jz      command_done
        add     dx, DSP_COMMAND
        push    ax
command_busy:
        in      al, dx
        test    al, 80h
        jnz     command_busy
        pop     ax
        out     dx, al
command_done:
        pop     dx
        ret
command endp

; Sets the rate, and then sends a command that takes a length. Changes AX.
; In: AL = the command, CX = the length
command_with_length proc near
        mov     ah, al
        mov     al, SET_RATE
        call    command
        mov     al, TIME_CONSTANT
        call    command
        mov     al, ah
        call    command
        mov     ax, cx
        dec     ax                      ; the card counts from 0
        call    command
        mov     al, ah
        jmp     command
command_with_length endp

; The rest are called with the registers saved, and change them freely.

; Sets the DMA channel going round a buffer. The card decides how much of it is played. Keeps BX.
; In: BL, AX and CX as for SB_Play
point_dma proc  near
        mov     di, ax
        mov     al, channel
        cbw
        mov     si, ax
        or      al, 4
        out     DMA_MASK, al
        out     DMA_LOW_FIRST, al
        mov     al, channel
        or      al, READ_FOR_EVER
        out     DMA_MODE, al
        mov     dx, si
        add     dx, dx                  ; each channel has a port for its address, then its count
        mov     ax, di
        call    out_both_bytes
        inc     dx
        mov     ax, cx
        dec     ax
        call    out_both_bytes
        mov     dl, page_ports[si]
        mov     al, bl
        out     dx, al
        mov     al, channel
        out     DMA_MASK, al
        ret
point_dma endp

out_both_bytes proc near
        out     dx, al
        mov     al, ah
        out     dx, al
        ret
out_both_bytes endp

; Out: carry set if the card does not answer
reset_card proc near
        mov     dx, base
        add     dx, DSP_RESET
        mov     al, 1
        out     dx, al
        mov     cx, 4
reset_held:
        in      al, dx                  ; each read takes a microsecond
        loop    reset_held
        mov     al, 0
        out     dx, al
        add     dx, DSP_STATUS - DSP_RESET
        mov     cx, 1000
reset_wait:
        in      al, dx
        test    al, 80h
        loopz   reset_wait
        sub     dx, DSP_STATUS - DSP_REPLY
        in      al, dx
        cmp     al, 0AAh
        je      reset_done
        mov     base, 0
        stc
reset_done:
        ret
reset_card endp

take_interrupt proc near
        mov     ax, 3508h
        add     al, line
        int     21h
        mov     word ptr old_handler, bx
        mov     word ptr old_handler + 2, es
        mov     ah, 25h
        push    cs
        pop     ds
        mov     dx, offset block_ended
        int     21h
        mov     cl, line
        mov     ah, 1
        shl     ah, cl
        in      al, PIC_MASK
        and     ah, al
        mov     was_masked, ah
        xor     al, ah
        out     PIC_MASK, al
        ret
take_interrupt endp

; Reads a setting such as BLASTER=A220 I5 D1 from the environment.
; Out: carry set if there is none that this library can use
read_settings proc near
        pushf
        cld
        call    find_setting
        jc      settings_failed
        mov     al, 'A'
        call    field
        jc      settings_failed
        mov     base, bx
        mov     al, 'I'
        call    field
        cmp     bx, 7
        ja      settings_failed
        mov     line, bl
        mov     al, 'D'
        call    field
        cmp     bx, 3
        ja      settings_failed
        mov     channel, bl
        popf
        clc
        ret
settings_failed:
        mov     base, 0
        popf
        stc
        ret
read_settings endp

; Out: DS:SI = what follows BLASTER=, or carry set
find_setting proc near
        mov     ah, 51h
        int     21h
        mov     ds, bx
        mov     ds, ds:[2Ch]
        xor     si, si
        push    cs
        pop     es
setting_compare:
        mov     di, offset setting_name
        mov     cx, NAME_LENGTH
        repe    cmpsb
        je      setting_done
        dec     si
setting_skip:
        lodsb
        cmp     al, 0
        jne     setting_skip
        cmp     byte ptr [si], 0        ; an empty string ends the list
        jne     setting_compare
        stc
setting_done:
        ret
find_setting endp

; In:  DS:SI = the setting, AL = a field's capital letter
; Out: BX = the digits after that letter, as hexadecimal, or 0FFFFh with the carry set
field   proc    near
        push    si
        mov     ah, al
        mov     bx, 0FFFFh
field_search:
        lodsb
        cmp     al, 1
        jb      field_done
        and     al, not 20h
        cmp     al, ah
        jne     field_search
        xor     bx, bx
field_digit:
        lodsb
        sub     al, '0'
        cmp     al, 10
        jae     field_done
        shl     bx, 4
        or      bl, al
        jmp     field_digit
field_done:
        pop     si
        ret
field   endp

cseg    ends
        end
