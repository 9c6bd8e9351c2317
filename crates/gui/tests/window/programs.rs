pub const COUNTDOWN: &str = "\
        .ORIG x3000
        LD R1, START
; count down to zero

AGAIN   ADD R1, R1, #-1
        ST R1, LEFT
        BRp AGAIN
        HALT
START   .FILL #3
LEFT    .FILL #9
        .END
";

pub const ECHO: &str = "\
        .ORIG x3000
        LEA R0, PROMPT
        PUTS
        GETC
        OUT
        HALT
PROMPT  .STRINGZ \"Key? \"
        .END
";

pub const DOUBLE: &str = "\
main:   li $v0, 5
        syscall
        add $a0, $v0, $v0
        li $v0, 1
        syscall
        li $v0, 10
        syscall
";

pub const FILL: &str = "\
        org 100h
        mov cx, 5
        mov di, buffer
        rep stosb
        mov ah, 2
        mov dl, 'A'
        int 21h
        mov ax, 4C07h
        int 21h
buffer: times 8 db 1
";

/// Draws a red pixel, and then counts while it waits for a key.
pub const PIXEL: &str = "\
        .ORIG x3000
        LD R0, RED
        STI R0, CENTRE
WAIT    ADD R1, R1, #1
        AND R1, R1, #15
        LDI R0, KBSR
        BRzp WAIT
        LDI R2, KBDR
        HALT
RED     .FILL x7C00
CENTRE  .FILL xDF40
KBSR    .FILL xFE00
KBDR    .FILL xFE02
        .END
";
