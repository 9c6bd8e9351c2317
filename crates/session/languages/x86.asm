; Prints a greeting. Press Run, or Step to go one line at a time.

.model small
.stack 100h

.data
greeting db     "Hello, world!", 13, 10, "$"

.code
main proc
        mov     ax, @data               ; DS must point at the data
        mov     ds, ax

        mov     dx, offset greeting
        mov     ah, 09h                 ; DOS: print the string at DS:DX
        int     21h

        mov     ax, 4C00h               ; DOS: exit
        int     21h
main endp

end main
