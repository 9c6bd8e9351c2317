# Prints $a0 in hexadecimal, and a space.
        .globl  show
        .text
show:   li      $v0, 34
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        jr      $ra
