; NetLib: sends packets to every machine in a group, this one included, as NetBIOS datagrams.
;
; Every routine is near, and keeps the registers that it does not name as results.
;
; The program supplies NetPost, which is called for each packet that arrives, as an interrupt
; handler is: DS = CS, BX = the offset of RXBuffer, AX = the length. It may change any register.

        public  NetInit, SendPacket, NetRelease, NetTest, TXBuffer, RXBuffer
        extrn   grp_name:byte, my_name:byte

BUFFER_SIZE     equ     1024
NAME_SIZE       equ     16
DIGITS          equ     12              ; where the player's number is in my_name
MOST_PLAYERS    equ     64

NETBIOS         equ     5Ch
ADD_NAME        equ     30h
DELETE_NAME     equ     31h
CANCEL          equ     35h
ADD_GROUP       equ     36h
START_SEND      equ     0A0h            ; these two return without waiting
START_RECEIVE   equ     0A1h
NAME_IS_TAKEN   equ     16h
CANCELLED       equ     0Bh

Block   struc                           ; what NetBIOS is given at ES:BX
command db      0
result  db      0
        db      0
number  db      0                       ; stands for one of this machine's names
buffer  dw      0, 0
bytes   dw      0
remote  db      NAME_SIZE dup (0)
own     db      NAME_SIZE dup (0)
        db      0, 0
routine dw      0, 0                    ; called when the command is complete
        db      16 dup (0)
Block   ends

cseg    segment public 'CODE'
        assume  cs:cseg, ds:nothing, es:nothing
        extrn   NetPost:near
        .386

TXBuffer db     BUFFER_SIZE dup (0)
RXBuffer db     BUFFER_SIZE dup (0)

naming  Block   <>
sending Block   <>
hearing Block   <>

sent    dw      0
heard   dw      0
spoilt  dw      0

joined_text db  'NetLib: joined the group as player $'
failed_text db  'NetLib: could not join the group. NetBIOS gave error $'
sent_text   db  'NetLib: packets sent $'
heard_text  db  ', received $'
spoilt_text db  ', damaged $'
line_end    db  13, 10, '$'

; Joins the group grp_name, as the first of my_name 00, 01 and so on that no other machine has.
; Ends the program if it cannot.
; Out: AL = that number, AH = 0
NetInit proc    near uses bx cx dx si di ds es
        push    cs
        pop     es
        cld
        mov     ax, seg grp_name
        mov     ds, ax
        mov     si, offset grp_name
        mov     di, offset sending.remote
        mov     cx, NAME_SIZE
        rep     movsb
        mov     al, ADD_GROUP
        call    use_group_name
        test    al, al
        jnz     failed
        mov     al, naming.number
        mov     sending.number, al
        mov     hearing.number, al

        mov     ax, seg my_name
        mov     ds, ax
        mov     si, offset my_name
        xor     cx, cx
try_number:
        mov     al, cl
        aam                             ; AH = tens, AL = ones
        xchg    al, ah
        add     ax, '00'
        mov     [si + DIGITS], ax
        mov     al, ADD_NAME
        call    use_name
        test    al, al
        jz      joined
        cmp     al, NAME_IS_TAKEN
        jne     failed
        inc     cx
        cmp     cx, MOST_PLAYERS
        jb      try_number
failed: mov     ah, 0
        mov     dx, offset failed_text
        call    print_with_number
        call    end_line
        mov     ah, 4Ch
        int     21h

joined: mov     ax, cx
        mov     dx, offset joined_text
        call    print_with_number
        call    end_line
        call    listen
        mov     ax, cx
        ret
NetInit endp

; Sends the start of TXBuffer to the group.
; In: AX = how many bytes, up to 1024
SendPacket proc near uses ax bx es
        pushf
        cli                             ; NetPost may send too, with the same block
        mov     sending.command, START_SEND
        mov     sending.buffer, offset TXBuffer
        mov     sending.buffer + 2, cs
        mov     sending.bytes, ax
        push    cs
        pop     es
        mov     bx, offset sending
        int     NETBIOS
        cmp     al, 1                   ; sets the carry if it went
        adc     sent, 0
        popf
        ret
SendPacket endp

; Leaves the group, and prints how many packets there were.
NetRelease proc near uses ax bx si ds es
        push    cs
        pop     es
        mov     naming.command, CANCEL
        mov     naming.buffer, offset hearing
        mov     naming.buffer + 2, cs
        mov     bx, offset naming
        int     NETBIOS
        mov     ax, seg my_name
        mov     ds, ax
        mov     si, offset my_name
        mov     al, DELETE_NAME
        call    use_name
        mov     al, DELETE_NAME
        call    use_group_name
        call    print_counts
        ret
NetRelease endp

; Sends a packet twice a second, and prints the counts, until a key is pressed.
NetTest proc    near uses ax cx dx
        call    NetInit
again:  mov     ax, 700
        call    SendPacket
        mov     ah, 86h                 ; waits for CX:DX microseconds
        mov     cx, 500000 shr 16
        mov     dx, 500000 and 0FFFFh
        int     15h
        call    print_counts
        mov     ah, 01h
        int     16h
        jz      again
        call    NetRelease
        ret
NetTest endp

; Asks for the next packet. Changes AL, BX and ES.
listen  proc    near
        mov     hearing.command, START_RECEIVE
        mov     hearing.buffer, offset RXBuffer
        mov     hearing.buffer + 2, cs
        mov     hearing.bytes, BUFFER_SIZE
        mov     hearing.routine, offset arrived
        mov     hearing.routine + 2, cs
        push    cs
        pop     es
        mov     bx, offset hearing
        int     NETBIOS
        ret
listen  endp

; NetBIOS comes here when `listen` has its answer.
; In: AL = the result
arrived proc    far
        cmp     al, CANCELLED
        je      done
        pushad
        push    ds
        push    es
        test    al, al
        jz      whole
        inc     spoilt
        jmp     next
whole:  inc     heard
        push    cs
        pop     ds
        cld
        mov     bx, offset RXBuffer
        mov     ax, hearing.bytes
        call    NetPost
next:   call    listen
        pop     es
        pop     ds
        popad
done:   iret
arrived endp

; Adds or deletes the group's name.
; In:  AL = the command, ES = CS
; Out: AL = the result
use_group_name proc near uses si ds
        push    cs
        pop     ds
        mov     si, offset sending.remote
        call    use_name
        ret
use_group_name endp

; The same for the name at DS:SI.
use_name proc   near uses bx cx si di
        mov     naming.command, al
        mov     di, offset naming.own
        mov     cx, NAME_SIZE
        cld
        rep     movsb
        mov     bx, offset naming
        int     NETBIOS
        ret
use_name endp

print_counts proc near uses ax dx
        mov     dx, offset sent_text
        mov     ax, sent
        call    print_with_number
        mov     dx, offset heard_text
        mov     ax, heard
        call    print_with_number
        mov     dx, offset spoilt_text
        mov     ax, spoilt
        call    print_with_number
        call    end_line
        ret
print_counts endp

end_line proc   near uses dx
        mov     dx, offset line_end
        call    print
        ret
end_line endp

; In: CS:DX = text that ends with '$'
print   proc    near uses ax ds
        push    cs
        pop     ds
        mov     ah, 09h
        int     21h
        ret
print   endp

; In: CS:DX = text that ends with '$', AX = an unsigned number to follow it
print_with_number proc near uses ax bx cx dx
        call    print
        mov     bx, 10
        xor     cx, cx
divide: xor     dx, dx
        div     bx
        push    dx
        inc     cx
        test    ax, ax
        jnz     divide
digit:  pop     dx
        add     dl, '0'
        mov     ah, 02h
        int     21h
        loop    digit
        ret
print_with_number endp

cseg    ends
        end
