; An interpreter for a tiny language, which dispatches through a table.
WORK    LD      R3, COUNT
        AND     R0, R0, #0
        LEA     R4, TABLE
RESTART 
        LEA     R1, SCRIPT
FETCH   LDR     R2, R1, #0
        ADD     R1, R1, #1
        AND     R2, R2, #7
        ADD     R2, R2, R4
        LDR     R2, R2, #0
        JMP     R2
PLUS    ADD     R0, R0, R3
        BR      FETCH
TRIPLE  ADD     R2, R0, R0
        ADD     R0, R0, R2
        BR      FETCH
FLIP    NOT     R0, R0
        BR      FETCH
DONE    ADD     R3, R3, #-1
        BRp     RESTART
        RET
COUNT   .FILL   #2000
TABLE   .FILL   PLUS
        .FILL   TRIPLE
        .FILL   FLIP
        .FILL   DONE
SCRIPT  .STRINGZ "0120110220103"
        .END
