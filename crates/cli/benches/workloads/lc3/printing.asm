; A call to print in the inner loop.
WORK    ST      R7, WORK_R7
        LD      R1, COUNT
NEXT    LEA     R0, WORDS
        PUTS
        LD      R0, SPACE
        OUT
        ADD     R1, R1, #-1
        BRp     NEXT
        LD      R7, WORK_R7
        RET
WORK_R7 
        .BLKW   1
COUNT   .FILL   #100
SPACE   .FILL   x20
WORDS   .STRINGZ "one, two"
        .END
