; LIBMP3's way out, which tells a student which of the library's routines ran.

        public  mp3xit, libmp3Report

cseg    segment public 'CODE'
        assume  cs:cseg, ds:cseg

libmp3Report dw offset report_none      ; any of the library's routines changes it
none    db      'No routine of LIBMP3 was used.', 13, 10, '$'

; Clears the screen, lists the routines, and ends the program.
mp3xit  proc    near
        push    cs
        pop     ds
        mov     ax, 0003h
        int     10h
        call    libmp3Report
        mov     ax, 4C00h
        int     21h
mp3xit  endp

report_none proc near
        mov     dx, offset none
        mov     ah, 09h
        int     21h
        ret
report_none endp

cseg    ends
        end
