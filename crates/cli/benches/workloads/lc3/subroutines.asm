; Multiplying and dividing in routines that save their registers beside their code.
WORK    ST      R7, WORK_R7
        LD      R5, COUNT
        AND     R4, R4, #0
NEXT    ADD     R0, R5, #0
        AND     R1, R5, #15
        JSR     TIMES
        JSR     MOD
        ADD     R4, R4, R0
        ADD     R5, R5, #-1
        BRp     NEXT
        ADD     R0, R4, #0
        LD      R7, WORK_R7
        RET
WORK_R7 
        .BLKW   1
COUNT   .FILL   #1500
TIMES   ST      R2, SAVED
        AND     R2, R2, #0
MORE    ADD     R2, R2, R0
        ADD     R1, R1, #-1
        BRzp    MORE
        ADD     R0, R2, #0
        LD      R2, SAVED
        RET
SAVED   .BLKW   1
MOD     ST      R2, SAVED
        LD      R2, MINUS
LESS    ADD     R0, R0, R2
        BRzp    LESS
        LD      R2, SAVED
        RET
MINUS   .FILL   #-997
        .END
