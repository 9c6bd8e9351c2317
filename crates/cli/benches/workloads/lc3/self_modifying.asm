; A routine whose operand is patched once before each run of its loop.
WORK    LD      R3, OUTER
        AND     R0, R0, #0
AGAIN   LD      R1, PATTERN
        AND     R2, R3, #15
        ADD     R1, R1, R2
        ST      R1, PATCHED
        LD      R2, INNER
PATCHED 
        ADD     R0, R0, #0
        ADD     R0, R0, R2
        ADD     R2, R2, #-1
        BRp     PATCHED
        ADD     R3, R3, #-1
        BRp     AGAIN
        RET
PATTERN 
        ADD     R0, R0, #0
OUTER   .FILL   #50
INNER   .FILL   #400
        .END
