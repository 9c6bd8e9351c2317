; Reads a digit from 0 to 4, and prints twice that.

        .ORIG x3000
        GETC
        AND R0, R0, #15         ; from the digit's character to its value
        JSR DOUBLE

        LD R1, ZERO
        ADD R0, R0, R1          ; and back to a character
        OUT
        HALT

ZERO    .FILL x30

; R0 = twice R0. Changes no other register.
DOUBLE
        ; BEGIN SOLUTION
        ADD R0, R0, R0
        ; END SOLUTION
        RET

        .END
