; Irvine16: the time, and random numbers.

        .model  small
        .386
        public  Delay, GetMseconds, Random32, Randomize, RandomRange

        .code
seed    dd      1

; Out: EAX = milliseconds since midnight
GetMseconds proc uses ebx cx dx
        mov     ah, 2Ch                 ; CH:CL:DH.DL = hours, minutes, seconds, hundredths
        int     21h
        movzx   eax, ch
        imul    eax, 60
        movzx   ebx, cl
        add     eax, ebx
        imul    eax, 60
        mov     bl, dh
        add     eax, ebx
        imul    eax, 100
        mov     bl, dl
        add     eax, ebx
        imul    eax, 10
        ret
GetMseconds endp

; In: EAX = how many milliseconds to wait
Delay   proc
        pushad
        mov     esi, eax
next:   mov     edx, 60000              ; at most a minute at once, so that the product fits
        cmp     edx, esi
        jbe     pause
        mov     edx, esi
pause:  sub     esi, edx
        imul    edx, 1000
        shld    ecx, edx, 16
        mov     ah, 86h                 ; wait CX:DX microseconds
        int     15h
        test    esi, esi
        jnz     next
        popad
        ret
Delay   endp

; Makes the random numbers differ from run to run.
Randomize proc uses eax
        call    GetMseconds
        mov     cs:seed, eax
        ret
Randomize endp

; Out: EAX = any number
Random32 proc uses edx
        imul    eax, cs:seed, 1664525
        add     eax, 1013904223
        mov     cs:seed, eax
        mov     edx, eax                ; the low bits repeat soonest, so stir in the high ones
        shr     edx, 16
        xor     eax, edx
        ret
Random32 endp

; In:  EAX = a limit
; Out: EAX = a number from 0 to one less than the limit
RandomRange proc uses edx
        mov     edx, eax
        call    Random32
        mul     edx
        mov     eax, edx
        ret
RandomRange endp

        end
