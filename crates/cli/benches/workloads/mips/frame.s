# Goes before each workload. It calls `work` ITERATIONS times, and prints a sum of what that returns.
        .data
ITERATIONS:
        .word   200
        .text
        .globl  main
main:   lw      $s7, ITERATIONS
        li      $s6, 0
round:  jal     work
        sll     $t0, $s6, 1
        addu    $s6, $s6, $t0
        addu    $s6, $s6, $v0
        addiu   $s7, $s7, -1
        bgtz    $s7, round
        li      $a0, 10
        li      $v0, 11
        syscall
        move    $a0, $s6
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall
