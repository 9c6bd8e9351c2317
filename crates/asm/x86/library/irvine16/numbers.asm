; Irvine16: reading and writing whole numbers.

        .model  small
        .386
        public  IsDigit, ReadDec, ReadHex, ReadInt
        public  WriteBin, WriteBinB, WriteDec, WriteHex, WriteHexB, WriteInt
        public  read_field, write_digits
        extrn   ReadString:near, WriteChar:near, write_literal:near

        .code
field   db      64 dup (?)

; Out: ZF = 1 if AL is a decimal digit
IsDigit proc
        cmp     al, '0'
        jb      done
        cmp     al, '9'
        ja      done
        cmp     al, al
done:   ret
IsDigit endp

; Reads a line that should hold a number. As in DOS, Enter is shown without a line feed.
; Out: CS:SI = what follows any spaces and sign, BL = '-' if it is negative
read_field proc uses ax cx dx ds
        push    cs
        pop     ds
        mov     dx, offset field
        mov     cx, sizeof field
        call    ReadString
        mov     al, 13
        call    WriteChar
        mov     si, dx
space:  mov     bl, [si]
        inc     si
        cmp     bl, ' '
        je      space
        cmp     bl, '-'
        je      done
        cmp     bl, '+'
        je      done
        dec     si
done:   ret
read_field endp

; Adds up digits, as far as the first character that is not one.
; In:  CS:SI = the text, ECX = the base
; Out: EAX = the number, CF = 1 if it does not fit
parse   proc uses ebx edx si
        xor     eax, eax
next:   movzx   ebx, byte ptr cs:[si]
        inc     si
        sub     bl, '0'
        cmp     bl, 9
        jbe     check
        add     bl, '0'
        or      bl, 20h                 ; lower case
        sub     bl, 'a'
        cmp     bl, 5
        ja      done
        add     bl, 10
check:  cmp     bl, cl
        jae     done
        mul     ecx
        jc      done
        add     eax, ebx
        jnc     next
done:   ret
parse   endp

; Out: EAX = an unsigned number, or 0 with CF = 1 if there was none or it does not fit
ReadDec proc uses bx ecx si
        call    read_field
        mov     al, cs:[si]
        call    IsDigit
        jnz     bad
        cmp     bl, '-'
        je      bad
        mov     ecx, 10
        call    parse
        jnc     done
bad:    xor     eax, eax
        stc
done:   ret
ReadDec endp

; Out: EAX = a signed number, or 0 with OF = 1 if there was none or it does not fit
ReadInt proc uses bx ecx si
        call    read_field
        mov     al, cs:[si]
        call    IsDigit
        jnz     bad
        mov     ecx, 10
        call    parse
        jc      too_large
        cmp     bl, '-'
        jne     positive
        neg     eax
        test    eax, eax                ; this clears OF too
        jg      too_large
        ret
positive:
        test    eax, eax
        js      too_large
        ret
too_large:
        call    write_literal
        db      13, 10, '<32-bit integer overflow>', 13, 10, 0
bad:    mov     eax, 80000000h
        add     eax, eax                ; zero, with OF = 1
        ret
ReadInt endp

; Out: EAX = the number
ReadHex proc uses bx ecx si
        call    read_field
        mov     ecx, 16
        call    parse
        ret
ReadHex endp

; Prints an unsigned number, with zeros in front if it is short.
; In: EAX = the number, EBX = the base, CX = the fewest digits
write_digits proc uses eax cx edx
        xor     edx, edx
        div     ebx
        dec     cx
        jg      earlier
        test    eax, eax
        jz      last
earlier:
        call    write_digits
last:   mov     al, dl
        add     al, '0'
        cmp     al, '9'
        jbe     print
        add     al, 'A' - '0' - 10
print:  call    WriteChar
        ret
write_digits endp

; In: EAX = an unsigned number
WriteDec proc uses ebx cx
        mov     ebx, 10
        mov     cx, 1
        call    write_digits
        ret
WriteDec endp

; In: EAX = a signed number, which is printed with its + or -
WriteInt proc uses eax edx
        mov     edx, eax
        mov     al, '+'
        test    edx, edx
        jns     print
        mov     al, '-'
        neg     edx
print:  call    WriteChar
        mov     eax, edx
        call    WriteDec
        ret
WriteInt endp

; In:  EAX = a number, BX = 1, 2 or 4
; Out: EAX = only that many of its bytes, CX = two digits for each
keep_bytes proc
        mov     cx, 8
        cmp     bx, 2
        ja      done
        movzx   eax, ax
        mov     cx, 4
        je      done
        mov     ah, 0
        mov     cx, 2
done:   ret
keep_bytes endp

; In: EAX = the number, BX = how many of its bytes to print: 1, 2 or 4
WriteHexB proc uses eax ebx cx
        call    keep_bytes
        mov     ebx, 16
        call    write_digits
        ret
WriteHexB endp

; In: EAX = the number
WriteHex proc uses bx
        mov     bx, 4
        call    WriteHexB
        ret
WriteHex endp

; Prints bits in groups of four.
; In: EAX = the number, BX = how many of its bytes to print: 1, 2 or 4
WriteBinB proc uses eax ebx cx edx si
        call    keep_bytes
        mov     si, cx                  ; how many groups are left
        mov     edx, eax
        shl     cl, 2
        ror     edx, cl                 ; the first group is now at the top
        mov     ebx, 2
        mov     cx, 4
next:   rol     edx, 4
        mov     eax, edx
        and     eax, 0Fh
        call    write_digits
        dec     si
        jz      done
        mov     al, ' '
        call    WriteChar
        jmp     next
done:   ret
WriteBinB endp

; In: EAX = the number
WriteBin proc uses bx
        mov     bx, 4
        call    WriteBinB
        ret
WriteBin endp

        end
