; Reads a number from 2 to 32767, and prints its prime factors.
;
;     Number: 360
;     360 = 2 x 2 x 2 x 3 x 3 x 5
;
; Subroutines take their arguments in R0 and R1, and answer there too. They keep
; R2 to R5 by pushing them on a stack, whose top R6 points at. JSR and every
; trap overwrite R7, so a subroutine that uses either pushes R7 as well.

        .ORIG x3000

MAIN    LD R6, STACK
        LEA R0, PROMPT
        PUTS
        JSR READ_NUMBER
        ADD R2, R0, #0          ; R2 is what is left to factor
        BRn REFUSE
        ADD R1, R2, #-2
        BRn REFUSE
        JSR PRINT_NUMBER
        LEA R4, EQUALS          ; R4 is the text to print before the next factor
        AND R3, R3, #0
        ADD R3, R3, #2          ; R3 is the factor to try

TRY     ADD R0, R2, #0
        ADD R1, R3, #0
        JSR DIVIDE
        ADD R1, R1, #0          ; no remainder?
        BRz FOUND
        ADD R3, R3, #1
        BRnzp TRY

FOUND   ADD R2, R0, #0          ; go on with the quotient
        ADD R0, R4, #0
        PUTS
        LEA R4, TIMES
        ADD R0, R3, #0
        JSR PRINT_NUMBER
        ADD R1, R2, #-1         ; is more than 1 left?
        BRp TRY                 ; then the same factor may divide it again
        LD R0, NEW_LINE
        OUT
        HALT

REFUSE  LEA R0, RANGE
        PUTS
        HALT

STACK    .FILL xC000            ; it grows down from here
NEW_LINE .FILL x0A
PROMPT   .STRINGZ "Number: "
EQUALS   .STRINGZ " = "
TIMES    .STRINGZ " x "
RANGE    .STRINGZ "Type a number from 2 to 32767.\n"

; READ_NUMBER: reads and shows digits, up to the first key that is not one.
; Out: R0 = the number, or -1 if it is more than 32767
READ_NUMBER
        ADD R6, R6, #-2
        STR R7, R6, #1
        STR R2, R6, #0
        AND R2, R2, #0          ; R2 is the number so far
READ_KEY
        GETC
        OUT
        LD R1, MINUS_ZERO
        ADD R0, R0, R1          ; from a character to a digit
        BRn READ_DONE
        ADD R1, R0, #-9
        BRp READ_DONE
        ADD R2, R2, #0
        BRn READ_KEY            ; too large already: skip the other digits
        LD R1, MINUS_TENTH
        ADD R1, R2, R1
        BRp READ_TOO_LARGE      ; ten times it would not fit
        ADD R1, R2, R2          ; twice the number
        ADD R2, R1, R1
        ADD R2, R2, R2          ; eight times
        ADD R2, R2, R1          ; ten times
        ADD R2, R2, R0
        BRzp READ_KEY           ; past 32767 the sum turns negative
READ_TOO_LARGE
        AND R2, R2, #0
        ADD R2, R2, #-1
        BRnzp READ_KEY
READ_DONE
        ADD R0, R2, #0
        LDR R2, R6, #0
        LDR R7, R6, #1
        ADD R6, R6, #2
        RET

MINUS_ZERO  .FILL #-48          ; the code of the character 0, negated
MINUS_TENTH .FILL #-3276        ; a tenth of 32767, negated

; PRINT_NUMBER: prints a number in decimal. It calls DIVIDE to find the last
; digit, and itself to print those before it.
; In: R0 = the number, from 0 to 32767
PRINT_NUMBER
        ; BEGIN SOLUTION
        ADD R6, R6, #-2
        STR R7, R6, #1
        STR R2, R6, #0
        AND R1, R1, #0
        ADD R1, R1, #10
        JSR DIVIDE
        ADD R2, R1, #0          ; R2 is the last digit
        ADD R0, R0, #0
        BRz PRINT_DIGIT         ; there are none before it
        JSR PRINT_NUMBER
PRINT_DIGIT
        LD R0, ZERO
        ADD R0, R0, R2          ; from a digit to a character
        OUT
        LDR R2, R6, #0
        LDR R7, R6, #1
        ADD R6, R6, #2
        ; END SOLUTION
        RET

ZERO    .FILL #48               ; the code of the character 0

; DIVIDE: counts how many times the divisor can be taken away.
; In:  R0 = the dividend, at least 0; R1 = the divisor, at least 1
; Out: R0 = the quotient; R1 = the remainder
DIVIDE
        ; BEGIN SOLUTION
        ADD R6, R6, #-2
        STR R3, R6, #1
        STR R2, R6, #0
        NOT R2, R1
        ADD R2, R2, #1          ; R2 is the divisor, negated
        ADD R1, R0, #0
        AND R0, R0, #0
DIVIDE_AGAIN
        ADD R3, R1, R2
        BRn DIVIDE_DONE         ; it does not go in again
        ADD R1, R3, #0
        ADD R0, R0, #1
        BRnzp DIVIDE_AGAIN
DIVIDE_DONE
        LDR R2, R6, #0
        LDR R3, R6, #1
        ADD R6, R6, #2
        ; END SOLUTION
        RET

        .END
