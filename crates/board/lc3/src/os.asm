; asmlab's operating system for the second edition's LC-3, and for PennSim.
;
; TRAP n puts the return address in R7 and jumps to the address stored at
; location n. To add or replace a trap, store your routine's address there.
;
; Every routine keeps R0 to R6, except that GETC and IN answer in R0. None
; calls another through TRAP, so replacing one leaves the others as they are.
;
; A word xF1nn asks the simulator itself for something that a program cannot do.

; ---- The trap vector table ---------------------------------------------------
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
        RET

; ---- OUT: print the character in R0 ------------------------------------------
TRAP_OUT
        ST R1, OUT_R1
OUT_WAIT
        LDI R1, DSR             ; bit 15 is set when the display is ready
        BRzp OUT_WAIT
        STI R0, DDR
        LD R1, OUT_R1
        RET
OUT_R1  .BLKW 1

; ---- PUTS: print the string at R0, one character to a word, up to a zero -----
TRAP_PUTS
        ST R7, PUTS_R7          ; JSR is about to overwrite it
        ST R0, PUTS_R0
        ST R1, PUTS_R1
        LD R7, HIGH_BYTE        ; no string is below x0100, so such an R0 is
        AND R7, R0, R7          ;   a character that was meant for OUT
        BRz PUTS_REFUSE
        ADD R1, R0, #0          ; R1 walks along the string
PUTS_NEXT
        LDR R0, R1, #0
        BRz PUTS_DONE
        JSR TRAP_OUT
        ADD R1, R1, #1
        BRnzp PUTS_NEXT
PUTS_DONE
        LD R0, PUTS_R0
        LD R1, PUTS_R1
        LD R7, PUTS_R7
        RET
PUTS_REFUSE
        LD R7, PUTS_R7
        BRnzp NOT_A_STRING
PUTS_R0 .BLKW 1
PUTS_R1 .BLKW 1
PUTS_R7 .BLKW 1

; ---- IN: prompt for a key, show it, and put it in R0 -------------------------
TRAP_IN
        ST R7, IN_R7
        LEA R0, IN_PROMPT
        JSR TRAP_PUTS
        JSR TRAP_GETC
        JSR TRAP_OUT
        ST R0, IN_KEY
        AND R0, R0, #0
        ADD R0, R0, #10         ; a new line
        JSR TRAP_OUT
        LD R7, IN_R7
        LD R0, IN_KEY           ; last, so that the condition codes are the key's
        RET
IN_KEY  .BLKW 1
IN_R7   .BLKW 1
IN_PROMPT
        .STRINGZ "\nInput a character> "

; ---- PUTSP: print the string at R0, two characters to a word -----------------
; The low byte comes first, and a zero byte ends the string.
TRAP_PUTSP
        ST R7, PUTSP_R7
        ST R0, PUTSP_R0
        ST R1, PUTSP_R1
        ST R2, PUTSP_R2
        ST R3, PUTSP_R3
        ADD R1, R0, #0          ; R1 walks along the string
PUTSP_NEXT
        LDR R2, R1, #0          ; R2 holds both characters
        LD R0, LOW_BYTE
        AND R0, R2, R0
        BRz PUTSP_DONE
        JSR TRAP_OUT

        AND R0, R0, #0          ; There is no shift right, so move the top bit
        ADD R3, R0, #8          ;   of R2 into the bottom of R0, eight times.
PUTSP_BIT
        ADD R0, R0, R0
        ADD R2, R2, #0
        BRzp PUTSP_SHIFT
        ADD R0, R0, #1
PUTSP_SHIFT
        ADD R2, R2, R2
        ADD R3, R3, #-1
        BRp PUTSP_BIT

        ADD R0, R0, #0
        BRz PUTSP_DONE
        JSR TRAP_OUT
        ADD R1, R1, #1
        BRnzp PUTSP_NEXT
PUTSP_DONE
        LD R0, PUTSP_R0
        LD R1, PUTSP_R1
        LD R2, PUTSP_R2
        LD R3, PUTSP_R3
        LD R7, PUTSP_R7
        RET
PUTSP_R0 .BLKW 1
PUTSP_R1 .BLKW 1
PUTSP_R2 .BLKW 1
PUTSP_R3 .BLKW 1
PUTSP_R7 .BLKW 1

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
        .END
