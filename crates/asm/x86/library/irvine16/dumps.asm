; Irvine16: showing the registers and memory.

        .model  small
        .386
        public  DumpMem, DumpRegs
        extrn   Crlf:near, WriteChar:near, WriteDec:near, WriteHex:near, WriteHexB:near
        extrn   write_literal:near

show_register macro title, value
        call    write_literal
        db      '  ', title, '=', 0
        mov     eax, value
        call    WriteHex
endm

; The flags are in EDX.
show_flag macro title, position
        call    write_literal
        db      '  ', title, '=', 0
        mov     eax, edx
        shr     eax, position
        and     eax, 1
        call    WriteDec
endm

        .code
; Prints the registers as they were at the call. No flag changes.
DumpRegs proc
        pushfd
        pushad
        mov     bp, sp
        call    Crlf
        show_register 'EAX', [bp + 28]
        show_register 'EBX', ebx
        show_register 'ECX', ecx
        show_register 'EDX', edx
        call    Crlf
        mov     ebx, [bp + 12]
        add     ebx, 6                  ; ESP, before the call and the PUSHFD
        show_register 'ESI', esi
        show_register 'EDI', edi
        show_register 'EBP', [bp + 8]
        show_register 'ESP', ebx
        call    Crlf
        movzx   ebx, word ptr [bp + 36] ; the return address
        mov     edx, [bp + 32]
        show_register 'EIP', ebx
        show_register 'EFL', edx
        show_flag 'CF', 0
        show_flag 'SF', 7
        show_flag 'ZF', 6
        show_flag 'OF', 11
        call    Crlf
        call    Crlf
        popad
        popfd
        ret
DumpRegs endp

; Prints memory in hex. Bytes come sixteen to a line.
; In: DS:SI = its address, CX = how many elements, BX = the size of each: 1, 2 or 4
DumpMem proc
        pushad
        call    write_literal
        db      13, 10, 'Dump of offset ', 0
        movzx   eax, si
        call    WriteHex
        call    Crlf
        xor     di, di                  ; how many elements have been shown
        jcxz    done
next:   mov     eax, [si]
        call    WriteHexB
        mov     al, ' '
        call    WriteChar
        add     si, bx
        inc     di
        cmp     bx, 2
        je      again
        ja      wide
        test    di, 0Fh
        jnz     again
        call    Crlf
        jmp     again
wide:   mov     al, ' '
        call    WriteChar
again:  loop    next
done:   call    Crlf
        popad
        ret
DumpMem endp

        end
