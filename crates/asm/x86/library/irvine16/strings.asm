; Irvine16: strings that end with a zero. The arguments are offsets in DS, passed with INVOKE.

        .model  small, stdcall
        .386
        public  Str_compare, Str_copy, Str_length, Str_trim, Str_ucase

        .code
; Out: AX = the string's length
Str_length proc uses si, string:ptr byte
        mov     si, string
next:   cmp     byte ptr [si], 0
        je      done
        inc     si
        jmp     next
done:   mov     ax, si
        sub     ax, string
        ret
Str_length endp

; Out: the flags, as CMP would set them
Str_compare proc uses ax si di, string1:ptr byte, string2:ptr byte
        mov     si, string1
        mov     di, string2
next:   mov     al, [si]
        cmp     al, [di]
        jne     done
        inc     si
        inc     di
        cmp     al, 0
        jne     next
done:   ret
Str_compare endp

Str_copy proc uses ax si di, source:ptr byte, target:ptr byte
        mov     si, source
        mov     di, target
next:   mov     al, [si]
        mov     [di], al
        inc     si
        inc     di
        test    al, al
        jnz     next
        ret
Str_copy endp

; Removes every copy of a character from the string's end.
Str_trim proc uses ax si, string:ptr byte, character:byte
        invoke  Str_length, string
        mov     si, string
        add     si, ax
        mov     al, character
next:   cmp     si, string
        je      done
        cmp     [si - 1], al
        jne     done
        dec     si
        jmp     next
done:   mov     byte ptr [si], 0
        ret
Str_trim endp

Str_ucase proc uses si, string:ptr byte
        mov     si, string
next:   cmp     byte ptr [si], 0
        je      done
        cmp     byte ptr [si], 'a'
        jb      skip
        cmp     byte ptr [si], 'z'
        ja      skip
        sub     byte ptr [si], 'a' - 'A'
skip:   inc     si
        jmp     next
done:   ret
Str_ucase endp

        end
