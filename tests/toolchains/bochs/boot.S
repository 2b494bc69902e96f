// A boot sector that runs a program with AVX-512 and no operating system.
.section .boot, "ax"
.code16
  cli
  xor %ax, %ax
  mov %ax, %ds
  mov %ax, %es
  mov %ax, %ss
  mov $0x7c00, %sp

  // Open the memory above 1 MiB, and map the first 4 MiB as two large pages.
  mov $2, %al
  out %al, $0x92
  mov $0x1000, %di
  mov $0x1800, %cx
  xor %ax, %ax
  rep stosw
  movl $0x2003, 0x1000
  movl $0x3003, 0x2000
  movl $0x83, 0x3000
  movl $0x200083, 0x3008
  mov $0x1000, %eax
  mov %eax, %cr3

  // Enter long mode, with SSE and XSAVE on.
  mov $0x40620, %eax
  mov %eax, %cr4
  mov $0xC0000080, %ecx
  rdmsr
  or $0x100, %eax
  wrmsr
  lgdt segments
  mov $0x80000033, %eax
  mov %eax, %cr0
  ljmp $8, $2f

.code64
2:
  // Read the program from the ATA disk, one sector at a time.
  mov $program, %edi
  mov $0xE0000001, %ebx  // The first disk, by linear address, from sector 1.
next_sector:
  mov $0x1F2, %dx
  mov $1, %al
  out %al, %dx
  mov %ebx, %eax
  .rept 4
  inc %dx
  out %al, %dx
  shr $8, %eax
  .endr
  inc %dx
  mov $0x20, %al  // The command to read.
  out %al, %dx
wait_for_data:
  in %dx, %al
  and $0x88, %al
  cmp $0x08, %al
  jne wait_for_data
  mov $0x1F0, %dx
  mov $256, %ecx
  rep insw
  inc %ebx
  cmp $__bss_start, %edi
  jb next_sector

  // Turn on the state of AVX and AVX-512, clear .bss, and run.
  mov $0x400000, %rsp
  xor %ecx, %ecx
  xor %edx, %edx
  mov $0xE7, %eax
  xsetbv
  mov $__bss_start, %edi
  mov $_end, %ecx
  sub %edi, %ecx
  xor %eax, %eax
  rep stosb
  call main
  call abort

descriptors:
  .quad 0, 0x00209A0000000000
segments:
  .word 15
  .long descriptors
.org 510
.word 0xAA55
