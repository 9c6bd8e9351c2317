# A call to print in the inner loop.
work:   li      $t0, 200
next:   move    $a0, $t0
        li      $v0, 1
        syscall
        li      $a0, 32
        li      $v0, 11
        syscall
        addi    $t0, $t0, -1
        bnez    $t0, next
        jr      $ra
