; Goes before each workload. It calls WORK ITERS times, and prints a sum of what that leaves in R0.
        .ORIG   x3000
ROUND   JSR     WORK
        LD      R1, SUM
        ADD     R2, R1, R1
        ADD     R1, R1, R2
        ADD     R1, R1, R0
        ST      R1, SUM
        LD      R2, ITERS
        ADD     R2, R2, #-1
        ST      R2, ITERS
        BRp     ROUND
        LD      R0, NEWLINE
        OUT
        ADD     R2, R2, #4
DIGIT   AND     R0, R0, #0
        ADD     R3, R0, #4
BIT     ADD     R0, R0, R0
        ADD     R1, R1, #0
        BRzp    CLEAR
        ADD     R0, R0, #1
CLEAR   ADD     R1, R1, R1
        ADD     R3, R3, #-1
        BRp     BIT
        LEA     R3, DIGITS
        ADD     R3, R3, R0
        LDR     R0, R3, #0
        OUT
        ADD     R2, R2, #-1
        BRp     DIGIT
        LD      R0, NEWLINE
        OUT
        HALT
ITERS   .FILL   #200
SUM     .FILL   #0
NEWLINE 
        .FILL   #10
DIGITS  .STRINGZ "0123456789ABCDEF"
