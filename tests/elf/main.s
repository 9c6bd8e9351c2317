# With show.s, the source of the ELF files here. GNU binutils made them:
#   as -EB --gdwarf-5 -mips32 --debug-prefix-map="$PWD"=. main.s -o main-big.o    (and show-big.o)
#   as -EL --gdwarf-2 -mips32 --debug-prefix-map="$PWD"=. main.s -o main.o        (and show.o)
#   ld -EL -N -e start main.o show.o -o little.elf
        .globl  main, start
        .comm   total, 4

        .text
main:   addiu   $sp, $sp, -8
        sw      $ra, 0($sp)
        la      $a0, greeting
        li      $v0, 4
        syscall
        lbu     $a0, bytes              # 1 if big-endian, and 4 if little
        jal     show
        lhu     $a0, bytes + 2
        jal     show
        ulw     $a0, bytes + 1
        jal     show
        lw      $t0, pointer
        l.d     $f12, 0($t0)
        li      $v0, 3
        syscall
        lw      $t0, small
        sw      $t0, total
        lw      $ra, 0($sp)
        addiu   $sp, $sp, 8
        jr      $ra

start:  la      $gp, _gp
        jal     main
        lw      $a0, total
        li      $v0, 4001               # Linux's exit
        syscall

        .data
greeting: .asciiz "Hello: "
bytes:  .word   0x01020304, 0x05060708
pointer: .word  half
half:   .double 0.5

        .sdata
small:  .word   7
