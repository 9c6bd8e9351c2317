; Prints a greeting. Press Run, or Step to go one line at a time.

        .ORIG x3000
        LEA R0, GREETING
        PUTS                    ; print the string at R0
        HALT

GREETING .STRINGZ "Hello, world!\n"

        .END
