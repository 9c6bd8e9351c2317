bits 16
        fcomi st1                       ;= DB F1
        fcomip st0, st2                 ;= DF F2
        fucomi st0, st1                 ;= DB E9
        fcmovb st0, st3                 ;= DA C3
        fcmovnbe st0, st1               ;= DB D1
        fcom st0, st2                   ;= D8 D2
        fcomp dword [bx]                ;= D8 1F
        fxch st0, st2                   ;= D9 CA
        fisttp word [bx]                ;= DF 0F
        ffreep st0                      ;= DF C0
        fndisi                          ;= DB E1
        a32 rep movsb                   ;= 67 F3 A4
        o32 ret                         ;= 66 C3
        cmovne ax, bx                   ;= 0F 45 C3
        cmovc cx, [si]                  ;= 0F 42 0C
        cmovnle edx, eax                ;= 66 0F 4F D0
