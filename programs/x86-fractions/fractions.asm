; Reads a fraction, and prints it in its lowest terms.
;
;       Numerator: 12
;       Denominator: 18
;       12/18 = 2/3
;
; Each routine keeps every register, except those that hold its results.

.model small
.stack 100h

ENTER_KEY       equ 13
NEW_LINE        equ <13, 10>

; DOS does the job whose number is in AH when the program says `int 21h`.
READ_KEY        equ 01h                 ; shows a key as it is typed, and gives it in AL
PRINT_CHARACTER equ 02h                 ; prints DL
PRINT_TEXT      equ 09h                 ; prints from DS:DX up to a dollar sign
EXIT_PROGRAM    equ 4Ch                 ; AL is the exit code

.data
ask_numerator   db "Numerator: $"
ask_denominator db "Denominator: $"
equals          db " = $"
slash           db "/$"
line_end        db NEW_LINE, "$"
not_a_number    db "Type a number from 0 to 65535.", NEW_LINE, "$"
zero_below      db "The denominator cannot be 0.$"

numerator       dw ?
denominator     dw ?

.code
main proc
        mov     ax, @data               ; DS must point at the variables before they are used
        mov     ds, ax

        mov     dx, offset ask_numerator
        call    ask
        mov     numerator, ax
        mov     dx, offset ask_denominator
        call    ask
        mov     denominator, ax

        cmp     denominator, 0
        jne     show
        mov     dx, offset zero_below
        call    print
        jmp     finish

show:   mov     ax, numerator
        mov     bx, denominator
        call    print_fraction
        mov     dx, offset equals
        call    print
        call    reduce
        call    print_fraction

finish: mov     dx, offset line_end
        call    print
        mov     ah, EXIT_PROGRAM
        mov     al, 0
        int     21h
main endp

; Divides both AX and BX by their greatest common divisor. BX must not be 0.
reduce proc
        push    cx
        push    dx
        ; BEGIN SOLUTION
        push    ax
        call    gcd
        mov     cx, ax
        mov     ax, bx
        mov     dx, 0                   ; DIV divides all 32 bits of DX:AX
        div     cx
        mov     bx, ax
        pop     ax
        mov     dx, 0
        div     cx
        ; END SOLUTION
        pop     dx
        pop     cx
        ret
reduce endp

; Gives the greatest common divisor of AX and BX in AX.
; Euclid's rule: gcd(a, 0) is a, and otherwise gcd(a, b) is gcd(b, a mod b).
gcd proc
        push    bx
        push    dx
        ; BEGIN SOLUTION
again:  cmp     bx, 0
        je      found
        mov     dx, 0
        div     bx                      ; leaves the remainder in DX
        mov     ax, bx
        mov     bx, dx
        jmp     again
found:
        ; END SOLUTION
        pop     dx
        pop     bx
        ret
gcd endp

; Prints the question at DX until the answer is a number, and gives that in AX.
ask proc
retry:  call    print
        call    read_number
        jnc     answered
        push    dx
        mov     dx, offset not_a_number
        call    print
        pop     dx
        jmp     retry
answered:
        ret
ask endp

; Reads a line of digits into AX. Sets the carry flag if the line is not a 16-bit number.
read_number proc
        push    bx
        push    cx
        push    dx
        mov     bx, 0                   ; the number so far
        call    read_character
        cmp     al, ENTER_KEY
        je      refuse                  ; an empty line

digit:  sub     al, '0'
        cmp     al, 9
        ja      skip                    ; as unsigned, what was below '0' is now above 9 too
        mov     cl, al
        mov     ch, 0
        mov     ax, 10
        mul     bx
        jc      skip                    ; the product needs more than 16 bits
        add     ax, cx
        jc      skip
        mov     bx, ax
        call    read_character
        cmp     al, ENTER_KEY
        jne     digit
        mov     ax, bx
        clc
        jmp     done

skip:   call    read_character          ; throw the rest of a bad line away
        cmp     al, ENTER_KEY
        jne     skip
refuse: stc

done:   pop     dx                      ; POP leaves the flags alone
        pop     cx
        pop     bx
        ret
read_number endp

; Reads a key into AL, and spoils AH. Enter also starts a new line.
read_character proc
        mov     ah, READ_KEY
        int     21h
        cmp     al, ENTER_KEY
        jne     typed
        push    dx
        mov     dx, offset line_end
        call    print
        pop     dx
typed:  ret
read_character endp

; Prints AX, a slash and BX.
print_fraction proc
        push    dx
        call    print_number
        mov     dx, offset slash
        call    print
        xchg    ax, bx
        call    print_number
        xchg    ax, bx
        pop     dx
        ret
print_fraction endp

; Prints AX in decimal. It calls itself to print all the digits before the last.
print_number proc
        push    ax
        push    bx
        push    dx
        mov     bx, 10
        mov     dx, 0
        div     bx                      ; DX is the last digit, and AX what comes before it
        cmp     ax, 0
        je      last
        call    print_number
last:   add     dl, '0'
        mov     ah, PRINT_CHARACTER
        int     21h
        pop     dx
        pop     bx
        pop     ax
        ret
print_number endp

; Prints the text at DX.
print proc
        push    ax
        mov     ah, PRINT_TEXT
        int     21h
        pop     ax
        ret
print endp

end main
