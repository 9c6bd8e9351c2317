; LIB291: console input and output, number conversion, and saving the registers.
;
; Every routine is near, and keeps the registers that it does not name as results.

        public  kbdin, kbdine, dspout, dspmsg, dosxit, binasc, ascbin, rsave, rrest

cseg    segment public 'CODE'
        assume  cs:cseg

; Waits for a key, and does not show it.
; Out: AL = its character
kbdin   proc    near
        push    ax
        mov     ah, 07h
        jmp     read_key
kbdin   endp

; Waits for a key, and shows it.
; Out: AL = its character
kbdine  proc    near
        push    ax
        mov     ah, 01h
read_key::
        int     21h
        push    bp
        mov     bp, sp
        mov     [bp + 2], al            ; into the saved AX, whose AH is kept
        pop     bp
        pop     ax
        ret
kbdine  endp

; Prints one character.
; In: DL = the character
dspout  proc    near
        push    ax
        mov     ah, 02h
        int     21h
        pop     ax
        ret
dspout  endp

; Prints a string that ends with '$'.
; In: DS:DX = its address
dspmsg  proc    near
        push    ax
        mov     ah, 09h
        int     21h
        pop     ax
        ret
dspmsg  endp

; Ends the program.
; In: AL = the exit code
dosxit  proc    near
        mov     ah, 4Ch
        int     21h
dosxit  endp

; Writes a number as text: six columns with spaces on the left, and then '$'.
; In:  AX = a signed number, BX = the offset of seven bytes
; Out: BX = the offset of the first character that is not a space
;      CL = how many characters are not spaces
binasc  proc    near
        push    ax
        push    dx
        push    si
        push    di
        mov     si, 6
        mov     byte ptr [bx + si], '$'
blank:  dec     si
        mov     byte ptr [bx + si], ' '
        jnz     blank

        add     bx, 6                   ; digits are written from the right
        xor     cl, cl
        mov     si, 10
        mov     di, ax                  ; for its sign
        test    ax, ax
        jns     digit
        neg     ax
digit:  xor     dx, dx
        div     si
        add     dl, '0'
        dec     bx
        mov     [bx], dl
        inc     cl
        test    ax, ax
        jnz     digit

        test    di, di
        jns     done
        dec     bx
        mov     byte ptr [bx], '-'
        inc     cl
done:   pop     di
        pop     si
        pop     dx
        pop     ax
        ret
binasc  endp

CONVERTED       equ     0
NO_DIGITS       equ     1
TOO_MANY_DIGITS equ     2
TOO_LARGE       equ     3
TOO_NEGATIVE    equ     4

; Reads a number from text: any spaces, perhaps a sign, and at most five digits.
; In:  BX = the offset of the text
; Out: AX = the number, BX = the offset of the first character not used
;      DL = one of the five results above
ascbin  proc    near
        push    cx
        push    si
        push    di
        push    dx
        dec     bx
space:  inc     bx
        mov     ch, [bx]                ; the sign, if there is one
        cmp     ch, ' '
        je      space
        cmp     ch, '+'
        je      sign
        cmp     ch, '-'
        jne     start
sign:   inc     bx

start:  xor     si, si                  ; the number so far, or 0FFFFh if it has overflowed
        xor     di, di                  ; how many digits it has
digit:  mov     al, [bx]
        sub     al, '0'
        cmp     al, 9
        ja      check
        mov     cl, TOO_MANY_DIGITS
        cmp     di, 5
        je      done
        cbw
        xchg    ax, si
        mov     dx, 10
        mul     dx
        add     si, ax
        adc     dx, 0
        jz      next
        mov     si, 0FFFFh
next:   inc     bx
        inc     di
        jmp     digit

check:  mov     cl, NO_DIGITS
        test    di, di
        jz      done
        cmp     ch, '-'
        je      negative
        mov     cl, TOO_LARGE
        cmp     si, 32767
        ja      done
        jmp     good
negative:
        mov     cl, TOO_NEGATIVE
        cmp     si, 32768
        ja      done
        neg     si
good:   mov     cl, CONVERTED
done:   mov     ax, si
        pop     dx
        mov     dl, cl
        pop     di
        pop     si
        pop     cx
        ret
ascbin  endp

; Pushes AX, BX, CX, DX, BP, SI, DI, DS and ES, and leaves them on the stack for rrest.
; No register or flag changes.
rsave   proc    near
        push    bx                      ; AX will go where the return address is now
        push    cx
        push    dx
        push    bp
        push    si
        push    di
        push    ds
        push    es
        mov     bp, sp
        push    word ptr [bp + 16]      ; the return address
        mov     [bp + 16], ax
        mov     bp, [bp + 8]
        ret
rsave   endp

; Pops the nine registers that rsave pushed. No flag changes.
rrest   proc    near
        pop     ax                      ; the return address
        mov     bp, sp
        xchg    ax, [bp + 16]           ; it changes places with the saved AX
        pop     es
        pop     ds
        pop     di
        pop     si
        pop     bp
        pop     dx
        pop     cx
        pop     bx
        ret
rrest   endp

cseg    ends
        end
