; asmlab's operating system for the third edition's LC-3.
;
; TRAP n changes to supervisor mode and to the supervisor's stack, pushes the
; PSR and the return address, and jumps to the address stored at location n.
; RTI undoes all that, so R7 and the condition codes come back as they were.
;
; Every routine keeps the other registers too, except that GETC and IN answer
; in R0. They are saved on the stack, so an interrupt handler can use a trap
; even while the program is in the middle of one.
;
; A word xF1nn asks the simulator itself for something that a program cannot do.

; ---- The trap vector table ---------------------------------------------------
; The vectors of exceptions and interrupts, from x0100, are yours to fill.
        .ORIG x0000
        .BLKW x20 NO_SUCH_TRAP  ; x00 to x1F
        .FILL TRAP_GETC         ; x20
        .FILL TRAP_OUT          ; x21
        .FILL TRAP_PUTS         ; x22
        .FILL TRAP_IN           ; x23
        .FILL TRAP_PUTSP        ; x24
        .FILL TRAP_HALT         ; x25
        .BLKW xDA NO_SUCH_TRAP  ; x26 to xFF
        .END

; The routines hold no address of their own, so they can be moved as a whole
; when a program wants this part of memory.
        .ORIG x0200

; ---- GETC: wait for a key, and put it in R0 without showing it ---------------
TRAP_GETC
        LDI R0, KBSR            ; bit 15, the sign, is set when a key is ready
        BRzp TRAP_GETC
        LDI R0, KBDR
        RTI

; ---- OUT: print the character in R0 ------------------------------------------
TRAP_OUT
        ADD R6, R6, #-4         ; room for R0, R1, R2 and R7
        STR R7, R6, #3          ; JSR is about to overwrite it
        JSR SAVE
        JSR PRINT
        BRnzp RESTORE

; ---- PUTS: print the string at R0, one character to a word, up to a zero -----
TRAP_PUTS
        ADD R6, R6, #-4
        STR R7, R6, #3
        JSR SAVE
        LD R1, HIGH_BYTE        ; no string is below x0100, so such an R0 is
        AND R1, R0, R1          ;   a character that was meant for OUT
        BRz PUTS_REFUSE
        ADD R2, R0, #0          ; R2 walks along the string
PUTS_NEXT
        LDR R0, R2, #0
        BRz RESTORE
        JSR PRINT
        ADD R2, R2, #1
        BRnzp PUTS_NEXT
PUTS_REFUSE
        LDR R1, R6, #1
        LDR R7, R6, #3
        ADD R6, R6, #4
        BRnzp NOT_A_STRING

; ---- IN: prompt for a key, show it, and put it in R0 -------------------------
TRAP_IN
        ADD R6, R6, #-4
        STR R7, R6, #3
        JSR SAVE
        LEA R2, IN_PROMPT
IN_NEXT
        LDR R0, R2, #0
        BRz IN_WAIT
        JSR PRINT
        ADD R2, R2, #1
        BRnzp IN_NEXT
IN_WAIT
        LDI R0, KBSR
        BRzp IN_WAIT
        LDI R0, KBDR
        STR R0, R6, #0          ; where RESTORE will find R0
        JSR PRINT
        LD R0, NEW_LINE
        JSR PRINT
        BRnzp RESTORE

; ---- PUTSP: print the string at R0, two characters to a word -----------------
; The low byte comes first, and a zero byte ends the string.
TRAP_PUTSP
        ADD R6, R6, #-4
        STR R7, R6, #3
        JSR SAVE
        ADD R2, R0, #0          ; R2 walks along the string
PUTSP_NEXT
        LDR R0, R2, #0
        LD R1, LOW_BYTE
        AND R0, R0, R1
        BRz RESTORE
        JSR PRINT

        LDR R1, R2, #0          ; There is no shift right, so move the top bit
        AND R0, R0, #0          ;   of R1 into the bottom of R0, eight times.
        ADD R7, R0, #8
PUTSP_BIT
        ADD R0, R0, R0
        ADD R1, R1, #0
        BRzp PUTSP_SHIFT
        ADD R0, R0, #1
PUTSP_SHIFT
        ADD R1, R1, R1
        ADD R7, R7, #-1
        BRp PUTSP_BIT

        ADD R0, R0, #0
        BRz RESTORE
        JSR PRINT
        ADD R2, R2, #1
        BRnzp PUTSP_NEXT

; ---- What the traps share ----------------------------------------------------
; Fills the rest of the room that a trap has made on the stack.
SAVE    STR R0, R6, #0
        STR R1, R6, #1
        STR R2, R6, #2
        RET

; Takes the registers off the stack, and goes back to the program.
RESTORE LDR R0, R6, #0
        LDR R1, R6, #1
        LDR R2, R6, #2
        LDR R7, R6, #3
        ADD R6, R6, #4
        RTI

; Prints the character in R0. Changes R1.
PRINT   LDI R1, DSR             ; bit 15 is set when the display is ready
        BRzp PRINT
        STI R0, DDR
        RET

; ---- Ways to stop. Each leaves the machine at the TRAP that led here ---------
TRAP_HALT
        .FILL xF100             ; end the run
NO_SUCH_TRAP
        .FILL xF101             ; report a trap that has no routine
NOT_A_STRING
        .FILL xF102             ; report that R0 is not a string's address

; ---- Constants ---------------------------------------------------------------
KBSR    .FILL xFE00             ; keyboard status
KBDR    .FILL xFE02             ; keyboard data
DSR     .FILL xFE04             ; display status
DDR     .FILL xFE06             ; display data
LOW_BYTE  .FILL x00FF
HIGH_BYTE .FILL xFF00
NEW_LINE  .FILL x000A
IN_PROMPT .STRINGZ "\nInput a character> "
        .END
