; Irvine16: reading and writing real numbers.

        .model  small
        .386
        public  ReadFloat, ShowFPUStack, WriteFloat
        extrn   Crlf:near, IsDigit:near, WriteChar:near, WriteDec:near
        extrn   read_field:near, write_digits:near, write_literal:near

; What FXAM finds, in the status word.
KIND            equ     4500h
NOT_A_NUMBER    equ     0100h
INFINITY        equ     0500h
ZERO            equ     4000h
EMPTY           equ     4100h
NEGATIVE        equ     0200h

; FSAVE stores 14 bytes, and then the registers from ST(0).
STATE_SIZE      equ     94
FIRST_REGISTER  equ     14

        .code
ten     dw      10
million dd      1000000
whole   dd      ?

; Multiplies ST(0) by ten to the power AX.
scale   proc uses ax cx
        mov     cx, ax
        test    ax, ax
        jns     start
        neg     cx
start:  fld1
        jcxz    apply
next:   fimul   cs:ten
        loop    next
apply:  test    ax, ax
        js      divide
        fmulp
        ret
divide: fdivp
        ret
scale   endp

; Reads a number such as -12.5 or 3E+8, and pushes it.
ReadFloat proc
        pusha
        call    read_field
        fldz
        call    take_digits
        xor     cx, cx
        cmp     byte ptr cs:[si], '.'
        jne     exponent
        inc     si
        call    take_digits

exponent:
        neg     cx                      ; the power of ten that is still to be applied
        mov     al, cs:[si]
        or      al, 20h                 ; lower case
        cmp     al, 'e'
        jne     finish
        mov     bh, cs:[si + 1]         ; its sign, or its first digit
        inc     si
        cmp     bh, '0'
        jae     unsigned
        inc     si
unsigned:
        push    cx
        fldz
        call    take_digits
        fistp   word ptr cs:whole
        pop     cx
        cmp     bh, '-'
        jne     combine
        neg     word ptr cs:whole
combine:
        add     cx, word ptr cs:whole

finish: mov     ax, cx
        call    scale
        cmp     bl, '-'
        jne     done
        fchs
done:   popa
        ret
ReadFloat endp

; Appends the digits at CS:SI to ST(0).
; Out: SI = just past them, CX = how many there were
take_digits proc uses ax
        xor     cx, cx
next:   movzx   ax, byte ptr cs:[si]
        call    IsDigit
        jnz     done
        sub     al, '0'
        mov     word ptr cs:whole, ax
        fimul   cs:ten
        fiadd   word ptr cs:whole
        inc     si
        inc     cx
        jmp     next
done:   ret
take_digits endp

; Prints ST(0) as in +1.2500000E+002, and leaves it there.
WriteFloat proc
        local   state[STATE_SIZE]:byte
        pushad
        fxam
        fstsw   ax
        fsave   state                   ; this empties the stack, to make room
        fld     tbyte ptr state[FIRST_REGISTER]
        mov     dx, ax
        and     dx, KIND
        cmp     dx, NOT_A_NUMBER
        je      no_number
        cmp     dx, EMPTY
        je      no_number
        test    ax, NEGATIVE
        call    write_sign
        cmp     dx, INFINITY
        je      endless
        fabs
        call    write_magnitude
        jmp     done
endless:
        call    write_literal
        db      'infinity', 0
        jmp     done
no_number:
        call    write_literal
        db      'NaN', 0
done:   frstor  state
        popad
        ret
WriteFloat endp

; Prints + if ZF = 1, and otherwise -.
write_sign proc
        mov     al, '+'
        jz      print
        mov     al, '-'
print:  call    WriteChar
        ret
write_sign endp

; In: ST(0) = a number that is not negative, DX = its kind
write_magnitude proc
        xor     si, si                  ; the exponent
        xor     eax, eax                ; the eight digits
        cmp     dx, ZERO
        je      print
        fldlg2
        fld     st(1)
        fyl2x                           ; its logarithm to base ten
        fistp   word ptr cs:whole
        mov     si, word ptr cs:whole
        sub     si, 2                   ; rounding may have gone up, so start low
again:  inc     si
        fld     st(0)
        mov     ax, 1
        sub     ax, si
        call    scale
        fimul   cs:million
        fistp   cs:whole
        mov     eax, cs:whole
        cmp     eax, 100000000
        jae     again

print:  xor     edx, edx
        mov     ebx, 10000000
        div     ebx
        call    WriteDec
        mov     al, '.'
        call    WriteChar
        mov     eax, edx
        mov     ebx, 10
        mov     cx, 7
        call    write_digits
        mov     al, 'E'
        call    WriteChar
        test    si, 8000h
        call    write_sign
        jz      exponent
        neg     si
exponent:
        movzx   eax, si
        mov     cx, 3
        call    write_digits
        ret
write_magnitude endp

; Prints each register of the coprocessor that is not empty.
ShowFPUStack proc uses eax ecx
        call    write_literal
        db      13, 10, '------ FPU Stack ------', 13, 10, 0
        xor     ecx, ecx
next:   fxam
        fstsw   ax
        and     ax, KIND
        cmp     ax, EMPTY
        je      skip
        call    write_literal
        db      'ST(', 0
        mov     eax, ecx
        call    WriteDec
        call    write_literal
        db      '): ', 0
        call    WriteFloat
        call    Crlf
skip:   fincstp                         ; eight of these go right round
        inc     cx
        cmp     cx, 8
        jb      next
        ret
ShowFPUStack endp

        end
