; Reads a digit from 0 to 4, and prints twice that.

.model small
.stack 100h

.code
main proc
        mov     ah, 08h                 ; DOS: read a key into AL
        int     21h
        sub     al, '0'
        mov     ah, 0
        call    double

        mov     dl, al
        add     dl, '0'
        mov     ah, 02h                 ; DOS: print the character in DL
        int     21h

        mov     ax, 4C00h               ; DOS: exit
        int     21h
main endp

; AX = twice AX. Changes no other register.
double proc
        ; BEGIN SOLUTION
        add     ax, ax
        ; END SOLUTION
        ret
double endp

end main
