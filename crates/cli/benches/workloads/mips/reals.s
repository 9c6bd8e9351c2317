# Newton's square roots in double precision, summed in single.
        .data
half:   .double 0.5
        .text
work:   li      $t0, 500
        l.d     $f8, half
        mtc1    $zero, $f10
number: mtc1    $t0, $f0
        cvt.d.w $f2, $f0
        mov.d   $f4, $f2
        li      $t1, 8
newton: div.d   $f6, $f2, $f4
        add.d   $f4, $f4, $f6
        mul.d   $f4, $f4, $f8
        addi    $t1, $t1, -1
        bnez    $t1, newton
        cvt.s.d $f0, $f4
        add.s   $f10, $f10, $f0
        addi    $t0, $t0, -1
        bnez    $t0, number
        trunc.w.s $f0, $f10
        mfc1    $v0, $f0
        jr      $ra
