/**
 * The cost of loading a class literal through the type table. Follows ART's const-class benchmark.
 *
 * <p>The 1,025 nested classes have consecutive type ids, and a table of 1,024 slots is indexed by an id's low ten bits.
 * So 0000 and 1024 evict each other, while 0001 and 1023 do not.
 */
public class ConstClassBenchmark {
    static boolean doThrow;

    public void timeConstClassWithConflict(int count) {
        Class<?> loadedOnce = TestClass_0001.class;
        for (int i = 0; i < count; i++) {
            $noinline$foo(loadedOnce);
            $noinline$foo(TestClass_0000.class);
            $noinline$foo(TestClass_1024.class);
        }
    }

    public void timeConstClassWithoutConflict(int count) {
        Class<?> loadedOnce = TestClass_0000.class;
        for (int i = 0; i < count; i++) {
            $noinline$foo(loadedOnce);
            $noinline$foo(TestClass_0001.class);
            $noinline$foo(TestClass_1023.class);
        }
    }

    static void $noinline$foo(Class<?> value) {
        if (doThrow) {
            throw new Error();
        }
    }

    class TestClass_0000 {} class TestClass_0001 {} class TestClass_0002 {} class TestClass_0003 {}
    class TestClass_0004 {} class TestClass_0005 {} class TestClass_0006 {} class TestClass_0007 {}
    class TestClass_0008 {} class TestClass_0009 {} class TestClass_0010 {} class TestClass_0011 {}
    class TestClass_0012 {} class TestClass_0013 {} class TestClass_0014 {} class TestClass_0015 {}
    class TestClass_0016 {} class TestClass_0017 {} class TestClass_0018 {} class TestClass_0019 {}
    class TestClass_0020 {} class TestClass_0021 {} class TestClass_0022 {} class TestClass_0023 {}
    class TestClass_0024 {} class TestClass_0025 {} class TestClass_0026 {} class TestClass_0027 {}
    class TestClass_0028 {} class TestClass_0029 {} class TestClass_0030 {} class TestClass_0031 {}
    class TestClass_0032 {} class TestClass_0033 {} class TestClass_0034 {} class TestClass_0035 {}
    class TestClass_0036 {} class TestClass_0037 {} class TestClass_0038 {} class TestClass_0039 {}
    class TestClass_0040 {} class TestClass_0041 {} class TestClass_0042 {} class TestClass_0043 {}
    class TestClass_0044 {} class TestClass_0045 {} class TestClass_0046 {} class TestClass_0047 {}
    class TestClass_0048 {} class TestClass_0049 {} class TestClass_0050 {} class TestClass_0051 {}
    class TestClass_0052 {} class TestClass_0053 {} class TestClass_0054 {} class TestClass_0055 {}
    class TestClass_0056 {} class TestClass_0057 {} class TestClass_0058 {} class TestClass_0059 {}
    class TestClass_0060 {} class TestClass_0061 {} class TestClass_0062 {} class TestClass_0063 {}
    class TestClass_0064 {} class TestClass_0065 {} class TestClass_0066 {} class TestClass_0067 {}
    class TestClass_0068 {} class TestClass_0069 {} class TestClass_0070 {} class TestClass_0071 {}
    class TestClass_0072 {} class TestClass_0073 {} class TestClass_0074 {} class TestClass_0075 {}
    class TestClass_0076 {} class TestClass_0077 {} class TestClass_0078 {} class TestClass_0079 {}
    class TestClass_0080 {} class TestClass_0081 {} class TestClass_0082 {} class TestClass_0083 {}
    class TestClass_0084 {} class TestClass_0085 {} class TestClass_0086 {} class TestClass_0087 {}
    class TestClass_0088 {} class TestClass_0089 {} class TestClass_0090 {} class TestClass_0091 {}
    class TestClass_0092 {} class TestClass_0093 {} class TestClass_0094 {} class TestClass_0095 {}
    class TestClass_0096 {} class TestClass_0097 {} class TestClass_0098 {} class TestClass_0099 {}
    class TestClass_0100 {} class TestClass_0101 {} class TestClass_0102 {} class TestClass_0103 {}
    class TestClass_0104 {} class TestClass_0105 {} class TestClass_0106 {} class TestClass_0107 {}
    class TestClass_0108 {} class TestClass_0109 {} class TestClass_0110 {} class TestClass_0111 {}
    class TestClass_0112 {} class TestClass_0113 {} class TestClass_0114 {} class TestClass_0115 {}
    class TestClass_0116 {} class TestClass_0117 {} class TestClass_0118 {} class TestClass_0119 {}
    class TestClass_0120 {} class TestClass_0121 {} class TestClass_0122 {} class TestClass_0123 {}
    class TestClass_0124 {} class TestClass_0125 {} class TestClass_0126 {} class TestClass_0127 {}
    class TestClass_0128 {} class TestClass_0129 {} class TestClass_0130 {} class TestClass_0131 {}
    class TestClass_0132 {} class TestClass_0133 {} class TestClass_0134 {} class TestClass_0135 {}
    class TestClass_0136 {} class TestClass_0137 {} class TestClass_0138 {} class TestClass_0139 {}
    class TestClass_0140 {} class TestClass_0141 {} class TestClass_0142 {} class TestClass_0143 {}
    class TestClass_0144 {} class TestClass_0145 {} class TestClass_0146 {} class TestClass_0147 {}
    class TestClass_0148 {} class TestClass_0149 {} class TestClass_0150 {} class TestClass_0151 {}
    class TestClass_0152 {} class TestClass_0153 {} class TestClass_0154 {} class TestClass_0155 {}
    class TestClass_0156 {} class TestClass_0157 {} class TestClass_0158 {} class TestClass_0159 {}
    class TestClass_0160 {} class TestClass_0161 {} class TestClass_0162 {} class TestClass_0163 {}
    class TestClass_0164 {} class TestClass_0165 {} class TestClass_0166 {} class TestClass_0167 {}
    class TestClass_0168 {} class TestClass_0169 {} class TestClass_0170 {} class TestClass_0171 {}
    class TestClass_0172 {} class TestClass_0173 {} class TestClass_0174 {} class TestClass_0175 {}
    class TestClass_0176 {} class TestClass_0177 {} class TestClass_0178 {} class TestClass_0179 {}
    class TestClass_0180 {} class TestClass_0181 {} class TestClass_0182 {} class TestClass_0183 {}
    class TestClass_0184 {} class TestClass_0185 {} class TestClass_0186 {} class TestClass_0187 {}
    class TestClass_0188 {} class TestClass_0189 {} class TestClass_0190 {} class TestClass_0191 {}
    class TestClass_0192 {} class TestClass_0193 {} class TestClass_0194 {} class TestClass_0195 {}
    class TestClass_0196 {} class TestClass_0197 {} class TestClass_0198 {} class TestClass_0199 {}
    class TestClass_0200 {} class TestClass_0201 {} class TestClass_0202 {} class TestClass_0203 {}
    class TestClass_0204 {} class TestClass_0205 {} class TestClass_0206 {} class TestClass_0207 {}
    class TestClass_0208 {} class TestClass_0209 {} class TestClass_0210 {} class TestClass_0211 {}
    class TestClass_0212 {} class TestClass_0213 {} class TestClass_0214 {} class TestClass_0215 {}
    class TestClass_0216 {} class TestClass_0217 {} class TestClass_0218 {} class TestClass_0219 {}
    class TestClass_0220 {} class TestClass_0221 {} class TestClass_0222 {} class TestClass_0223 {}
    class TestClass_0224 {} class TestClass_0225 {} class TestClass_0226 {} class TestClass_0227 {}
    class TestClass_0228 {} class TestClass_0229 {} class TestClass_0230 {} class TestClass_0231 {}
    class TestClass_0232 {} class TestClass_0233 {} class TestClass_0234 {} class TestClass_0235 {}
    class TestClass_0236 {} class TestClass_0237 {} class TestClass_0238 {} class TestClass_0239 {}
    class TestClass_0240 {} class TestClass_0241 {} class TestClass_0242 {} class TestClass_0243 {}
    class TestClass_0244 {} class TestClass_0245 {} class TestClass_0246 {} class TestClass_0247 {}
    class TestClass_0248 {} class TestClass_0249 {} class TestClass_0250 {} class TestClass_0251 {}
    class TestClass_0252 {} class TestClass_0253 {} class TestClass_0254 {} class TestClass_0255 {}
    class TestClass_0256 {} class TestClass_0257 {} class TestClass_0258 {} class TestClass_0259 {}
    class TestClass_0260 {} class TestClass_0261 {} class TestClass_0262 {} class TestClass_0263 {}
    class TestClass_0264 {} class TestClass_0265 {} class TestClass_0266 {} class TestClass_0267 {}
    class TestClass_0268 {} class TestClass_0269 {} class TestClass_0270 {} class TestClass_0271 {}
    class TestClass_0272 {} class TestClass_0273 {} class TestClass_0274 {} class TestClass_0275 {}
    class TestClass_0276 {} class TestClass_0277 {} class TestClass_0278 {} class TestClass_0279 {}
    class TestClass_0280 {} class TestClass_0281 {} class TestClass_0282 {} class TestClass_0283 {}
    class TestClass_0284 {} class TestClass_0285 {} class TestClass_0286 {} class TestClass_0287 {}
    class TestClass_0288 {} class TestClass_0289 {} class TestClass_0290 {} class TestClass_0291 {}
    class TestClass_0292 {} class TestClass_0293 {} class TestClass_0294 {} class TestClass_0295 {}
    class TestClass_0296 {} class TestClass_0297 {} class TestClass_0298 {} class TestClass_0299 {}
    class TestClass_0300 {} class TestClass_0301 {} class TestClass_0302 {} class TestClass_0303 {}
    class TestClass_0304 {} class TestClass_0305 {} class TestClass_0306 {} class TestClass_0307 {}
    class TestClass_0308 {} class TestClass_0309 {} class TestClass_0310 {} class TestClass_0311 {}
    class TestClass_0312 {} class TestClass_0313 {} class TestClass_0314 {} class TestClass_0315 {}
    class TestClass_0316 {} class TestClass_0317 {} class TestClass_0318 {} class TestClass_0319 {}
    class TestClass_0320 {} class TestClass_0321 {} class TestClass_0322 {} class TestClass_0323 {}
    class TestClass_0324 {} class TestClass_0325 {} class TestClass_0326 {} class TestClass_0327 {}
    class TestClass_0328 {} class TestClass_0329 {} class TestClass_0330 {} class TestClass_0331 {}
    class TestClass_0332 {} class TestClass_0333 {} class TestClass_0334 {} class TestClass_0335 {}
    class TestClass_0336 {} class TestClass_0337 {} class TestClass_0338 {} class TestClass_0339 {}
    class TestClass_0340 {} class TestClass_0341 {} class TestClass_0342 {} class TestClass_0343 {}
    class TestClass_0344 {} class TestClass_0345 {} class TestClass_0346 {} class TestClass_0347 {}
    class TestClass_0348 {} class TestClass_0349 {} class TestClass_0350 {} class TestClass_0351 {}
    class TestClass_0352 {} class TestClass_0353 {} class TestClass_0354 {} class TestClass_0355 {}
    class TestClass_0356 {} class TestClass_0357 {} class TestClass_0358 {} class TestClass_0359 {}
    class TestClass_0360 {} class TestClass_0361 {} class TestClass_0362 {} class TestClass_0363 {}
    class TestClass_0364 {} class TestClass_0365 {} class TestClass_0366 {} class TestClass_0367 {}
    class TestClass_0368 {} class TestClass_0369 {} class TestClass_0370 {} class TestClass_0371 {}
    class TestClass_0372 {} class TestClass_0373 {} class TestClass_0374 {} class TestClass_0375 {}
    class TestClass_0376 {} class TestClass_0377 {} class TestClass_0378 {} class TestClass_0379 {}
    class TestClass_0380 {} class TestClass_0381 {} class TestClass_0382 {} class TestClass_0383 {}
    class TestClass_0384 {} class TestClass_0385 {} class TestClass_0386 {} class TestClass_0387 {}
    class TestClass_0388 {} class TestClass_0389 {} class TestClass_0390 {} class TestClass_0391 {}
    class TestClass_0392 {} class TestClass_0393 {} class TestClass_0394 {} class TestClass_0395 {}
    class TestClass_0396 {} class TestClass_0397 {} class TestClass_0398 {} class TestClass_0399 {}
    class TestClass_0400 {} class TestClass_0401 {} class TestClass_0402 {} class TestClass_0403 {}
    class TestClass_0404 {} class TestClass_0405 {} class TestClass_0406 {} class TestClass_0407 {}
    class TestClass_0408 {} class TestClass_0409 {} class TestClass_0410 {} class TestClass_0411 {}
    class TestClass_0412 {} class TestClass_0413 {} class TestClass_0414 {} class TestClass_0415 {}
    class TestClass_0416 {} class TestClass_0417 {} class TestClass_0418 {} class TestClass_0419 {}
    class TestClass_0420 {} class TestClass_0421 {} class TestClass_0422 {} class TestClass_0423 {}
    class TestClass_0424 {} class TestClass_0425 {} class TestClass_0426 {} class TestClass_0427 {}
    class TestClass_0428 {} class TestClass_0429 {} class TestClass_0430 {} class TestClass_0431 {}
    class TestClass_0432 {} class TestClass_0433 {} class TestClass_0434 {} class TestClass_0435 {}
    class TestClass_0436 {} class TestClass_0437 {} class TestClass_0438 {} class TestClass_0439 {}
    class TestClass_0440 {} class TestClass_0441 {} class TestClass_0442 {} class TestClass_0443 {}
    class TestClass_0444 {} class TestClass_0445 {} class TestClass_0446 {} class TestClass_0447 {}
    class TestClass_0448 {} class TestClass_0449 {} class TestClass_0450 {} class TestClass_0451 {}
    class TestClass_0452 {} class TestClass_0453 {} class TestClass_0454 {} class TestClass_0455 {}
    class TestClass_0456 {} class TestClass_0457 {} class TestClass_0458 {} class TestClass_0459 {}
    class TestClass_0460 {} class TestClass_0461 {} class TestClass_0462 {} class TestClass_0463 {}
    class TestClass_0464 {} class TestClass_0465 {} class TestClass_0466 {} class TestClass_0467 {}
    class TestClass_0468 {} class TestClass_0469 {} class TestClass_0470 {} class TestClass_0471 {}
    class TestClass_0472 {} class TestClass_0473 {} class TestClass_0474 {} class TestClass_0475 {}
    class TestClass_0476 {} class TestClass_0477 {} class TestClass_0478 {} class TestClass_0479 {}
    class TestClass_0480 {} class TestClass_0481 {} class TestClass_0482 {} class TestClass_0483 {}
    class TestClass_0484 {} class TestClass_0485 {} class TestClass_0486 {} class TestClass_0487 {}
    class TestClass_0488 {} class TestClass_0489 {} class TestClass_0490 {} class TestClass_0491 {}
    class TestClass_0492 {} class TestClass_0493 {} class TestClass_0494 {} class TestClass_0495 {}
    class TestClass_0496 {} class TestClass_0497 {} class TestClass_0498 {} class TestClass_0499 {}
    class TestClass_0500 {} class TestClass_0501 {} class TestClass_0502 {} class TestClass_0503 {}
    class TestClass_0504 {} class TestClass_0505 {} class TestClass_0506 {} class TestClass_0507 {}
    class TestClass_0508 {} class TestClass_0509 {} class TestClass_0510 {} class TestClass_0511 {}
    class TestClass_0512 {} class TestClass_0513 {} class TestClass_0514 {} class TestClass_0515 {}
    class TestClass_0516 {} class TestClass_0517 {} class TestClass_0518 {} class TestClass_0519 {}
    class TestClass_0520 {} class TestClass_0521 {} class TestClass_0522 {} class TestClass_0523 {}
    class TestClass_0524 {} class TestClass_0525 {} class TestClass_0526 {} class TestClass_0527 {}
    class TestClass_0528 {} class TestClass_0529 {} class TestClass_0530 {} class TestClass_0531 {}
    class TestClass_0532 {} class TestClass_0533 {} class TestClass_0534 {} class TestClass_0535 {}
    class TestClass_0536 {} class TestClass_0537 {} class TestClass_0538 {} class TestClass_0539 {}
    class TestClass_0540 {} class TestClass_0541 {} class TestClass_0542 {} class TestClass_0543 {}
    class TestClass_0544 {} class TestClass_0545 {} class TestClass_0546 {} class TestClass_0547 {}
    class TestClass_0548 {} class TestClass_0549 {} class TestClass_0550 {} class TestClass_0551 {}
    class TestClass_0552 {} class TestClass_0553 {} class TestClass_0554 {} class TestClass_0555 {}
    class TestClass_0556 {} class TestClass_0557 {} class TestClass_0558 {} class TestClass_0559 {}
    class TestClass_0560 {} class TestClass_0561 {} class TestClass_0562 {} class TestClass_0563 {}
    class TestClass_0564 {} class TestClass_0565 {} class TestClass_0566 {} class TestClass_0567 {}
    class TestClass_0568 {} class TestClass_0569 {} class TestClass_0570 {} class TestClass_0571 {}
    class TestClass_0572 {} class TestClass_0573 {} class TestClass_0574 {} class TestClass_0575 {}
    class TestClass_0576 {} class TestClass_0577 {} class TestClass_0578 {} class TestClass_0579 {}
    class TestClass_0580 {} class TestClass_0581 {} class TestClass_0582 {} class TestClass_0583 {}
    class TestClass_0584 {} class TestClass_0585 {} class TestClass_0586 {} class TestClass_0587 {}
    class TestClass_0588 {} class TestClass_0589 {} class TestClass_0590 {} class TestClass_0591 {}
    class TestClass_0592 {} class TestClass_0593 {} class TestClass_0594 {} class TestClass_0595 {}
    class TestClass_0596 {} class TestClass_0597 {} class TestClass_0598 {} class TestClass_0599 {}
    class TestClass_0600 {} class TestClass_0601 {} class TestClass_0602 {} class TestClass_0603 {}
    class TestClass_0604 {} class TestClass_0605 {} class TestClass_0606 {} class TestClass_0607 {}
    class TestClass_0608 {} class TestClass_0609 {} class TestClass_0610 {} class TestClass_0611 {}
    class TestClass_0612 {} class TestClass_0613 {} class TestClass_0614 {} class TestClass_0615 {}
    class TestClass_0616 {} class TestClass_0617 {} class TestClass_0618 {} class TestClass_0619 {}
    class TestClass_0620 {} class TestClass_0621 {} class TestClass_0622 {} class TestClass_0623 {}
    class TestClass_0624 {} class TestClass_0625 {} class TestClass_0626 {} class TestClass_0627 {}
    class TestClass_0628 {} class TestClass_0629 {} class TestClass_0630 {} class TestClass_0631 {}
    class TestClass_0632 {} class TestClass_0633 {} class TestClass_0634 {} class TestClass_0635 {}
    class TestClass_0636 {} class TestClass_0637 {} class TestClass_0638 {} class TestClass_0639 {}
    class TestClass_0640 {} class TestClass_0641 {} class TestClass_0642 {} class TestClass_0643 {}
    class TestClass_0644 {} class TestClass_0645 {} class TestClass_0646 {} class TestClass_0647 {}
    class TestClass_0648 {} class TestClass_0649 {} class TestClass_0650 {} class TestClass_0651 {}
    class TestClass_0652 {} class TestClass_0653 {} class TestClass_0654 {} class TestClass_0655 {}
    class TestClass_0656 {} class TestClass_0657 {} class TestClass_0658 {} class TestClass_0659 {}
    class TestClass_0660 {} class TestClass_0661 {} class TestClass_0662 {} class TestClass_0663 {}
    class TestClass_0664 {} class TestClass_0665 {} class TestClass_0666 {} class TestClass_0667 {}
    class TestClass_0668 {} class TestClass_0669 {} class TestClass_0670 {} class TestClass_0671 {}
    class TestClass_0672 {} class TestClass_0673 {} class TestClass_0674 {} class TestClass_0675 {}
    class TestClass_0676 {} class TestClass_0677 {} class TestClass_0678 {} class TestClass_0679 {}
    class TestClass_0680 {} class TestClass_0681 {} class TestClass_0682 {} class TestClass_0683 {}
    class TestClass_0684 {} class TestClass_0685 {} class TestClass_0686 {} class TestClass_0687 {}
    class TestClass_0688 {} class TestClass_0689 {} class TestClass_0690 {} class TestClass_0691 {}
    class TestClass_0692 {} class TestClass_0693 {} class TestClass_0694 {} class TestClass_0695 {}
    class TestClass_0696 {} class TestClass_0697 {} class TestClass_0698 {} class TestClass_0699 {}
    class TestClass_0700 {} class TestClass_0701 {} class TestClass_0702 {} class TestClass_0703 {}
    class TestClass_0704 {} class TestClass_0705 {} class TestClass_0706 {} class TestClass_0707 {}
    class TestClass_0708 {} class TestClass_0709 {} class TestClass_0710 {} class TestClass_0711 {}
    class TestClass_0712 {} class TestClass_0713 {} class TestClass_0714 {} class TestClass_0715 {}
    class TestClass_0716 {} class TestClass_0717 {} class TestClass_0718 {} class TestClass_0719 {}
    class TestClass_0720 {} class TestClass_0721 {} class TestClass_0722 {} class TestClass_0723 {}
    class TestClass_0724 {} class TestClass_0725 {} class TestClass_0726 {} class TestClass_0727 {}
    class TestClass_0728 {} class TestClass_0729 {} class TestClass_0730 {} class TestClass_0731 {}
    class TestClass_0732 {} class TestClass_0733 {} class TestClass_0734 {} class TestClass_0735 {}
    class TestClass_0736 {} class TestClass_0737 {} class TestClass_0738 {} class TestClass_0739 {}
    class TestClass_0740 {} class TestClass_0741 {} class TestClass_0742 {} class TestClass_0743 {}
    class TestClass_0744 {} class TestClass_0745 {} class TestClass_0746 {} class TestClass_0747 {}
    class TestClass_0748 {} class TestClass_0749 {} class TestClass_0750 {} class TestClass_0751 {}
    class TestClass_0752 {} class TestClass_0753 {} class TestClass_0754 {} class TestClass_0755 {}
    class TestClass_0756 {} class TestClass_0757 {} class TestClass_0758 {} class TestClass_0759 {}
    class TestClass_0760 {} class TestClass_0761 {} class TestClass_0762 {} class TestClass_0763 {}
    class TestClass_0764 {} class TestClass_0765 {} class TestClass_0766 {} class TestClass_0767 {}
    class TestClass_0768 {} class TestClass_0769 {} class TestClass_0770 {} class TestClass_0771 {}
    class TestClass_0772 {} class TestClass_0773 {} class TestClass_0774 {} class TestClass_0775 {}
    class TestClass_0776 {} class TestClass_0777 {} class TestClass_0778 {} class TestClass_0779 {}
    class TestClass_0780 {} class TestClass_0781 {} class TestClass_0782 {} class TestClass_0783 {}
    class TestClass_0784 {} class TestClass_0785 {} class TestClass_0786 {} class TestClass_0787 {}
    class TestClass_0788 {} class TestClass_0789 {} class TestClass_0790 {} class TestClass_0791 {}
    class TestClass_0792 {} class TestClass_0793 {} class TestClass_0794 {} class TestClass_0795 {}
    class TestClass_0796 {} class TestClass_0797 {} class TestClass_0798 {} class TestClass_0799 {}
    class TestClass_0800 {} class TestClass_0801 {} class TestClass_0802 {} class TestClass_0803 {}
    class TestClass_0804 {} class TestClass_0805 {} class TestClass_0806 {} class TestClass_0807 {}
    class TestClass_0808 {} class TestClass_0809 {} class TestClass_0810 {} class TestClass_0811 {}
    class TestClass_0812 {} class TestClass_0813 {} class TestClass_0814 {} class TestClass_0815 {}
    class TestClass_0816 {} class TestClass_0817 {} class TestClass_0818 {} class TestClass_0819 {}
    class TestClass_0820 {} class TestClass_0821 {} class TestClass_0822 {} class TestClass_0823 {}
    class TestClass_0824 {} class TestClass_0825 {} class TestClass_0826 {} class TestClass_0827 {}
    class TestClass_0828 {} class TestClass_0829 {} class TestClass_0830 {} class TestClass_0831 {}
    class TestClass_0832 {} class TestClass_0833 {} class TestClass_0834 {} class TestClass_0835 {}
    class TestClass_0836 {} class TestClass_0837 {} class TestClass_0838 {} class TestClass_0839 {}
    class TestClass_0840 {} class TestClass_0841 {} class TestClass_0842 {} class TestClass_0843 {}
    class TestClass_0844 {} class TestClass_0845 {} class TestClass_0846 {} class TestClass_0847 {}
    class TestClass_0848 {} class TestClass_0849 {} class TestClass_0850 {} class TestClass_0851 {}
    class TestClass_0852 {} class TestClass_0853 {} class TestClass_0854 {} class TestClass_0855 {}
    class TestClass_0856 {} class TestClass_0857 {} class TestClass_0858 {} class TestClass_0859 {}
    class TestClass_0860 {} class TestClass_0861 {} class TestClass_0862 {} class TestClass_0863 {}
    class TestClass_0864 {} class TestClass_0865 {} class TestClass_0866 {} class TestClass_0867 {}
    class TestClass_0868 {} class TestClass_0869 {} class TestClass_0870 {} class TestClass_0871 {}
    class TestClass_0872 {} class TestClass_0873 {} class TestClass_0874 {} class TestClass_0875 {}
    class TestClass_0876 {} class TestClass_0877 {} class TestClass_0878 {} class TestClass_0879 {}
    class TestClass_0880 {} class TestClass_0881 {} class TestClass_0882 {} class TestClass_0883 {}
    class TestClass_0884 {} class TestClass_0885 {} class TestClass_0886 {} class TestClass_0887 {}
    class TestClass_0888 {} class TestClass_0889 {} class TestClass_0890 {} class TestClass_0891 {}
    class TestClass_0892 {} class TestClass_0893 {} class TestClass_0894 {} class TestClass_0895 {}
    class TestClass_0896 {} class TestClass_0897 {} class TestClass_0898 {} class TestClass_0899 {}
    class TestClass_0900 {} class TestClass_0901 {} class TestClass_0902 {} class TestClass_0903 {}
    class TestClass_0904 {} class TestClass_0905 {} class TestClass_0906 {} class TestClass_0907 {}
    class TestClass_0908 {} class TestClass_0909 {} class TestClass_0910 {} class TestClass_0911 {}
    class TestClass_0912 {} class TestClass_0913 {} class TestClass_0914 {} class TestClass_0915 {}
    class TestClass_0916 {} class TestClass_0917 {} class TestClass_0918 {} class TestClass_0919 {}
    class TestClass_0920 {} class TestClass_0921 {} class TestClass_0922 {} class TestClass_0923 {}
    class TestClass_0924 {} class TestClass_0925 {} class TestClass_0926 {} class TestClass_0927 {}
    class TestClass_0928 {} class TestClass_0929 {} class TestClass_0930 {} class TestClass_0931 {}
    class TestClass_0932 {} class TestClass_0933 {} class TestClass_0934 {} class TestClass_0935 {}
    class TestClass_0936 {} class TestClass_0937 {} class TestClass_0938 {} class TestClass_0939 {}
    class TestClass_0940 {} class TestClass_0941 {} class TestClass_0942 {} class TestClass_0943 {}
    class TestClass_0944 {} class TestClass_0945 {} class TestClass_0946 {} class TestClass_0947 {}
    class TestClass_0948 {} class TestClass_0949 {} class TestClass_0950 {} class TestClass_0951 {}
    class TestClass_0952 {} class TestClass_0953 {} class TestClass_0954 {} class TestClass_0955 {}
    class TestClass_0956 {} class TestClass_0957 {} class TestClass_0958 {} class TestClass_0959 {}
    class TestClass_0960 {} class TestClass_0961 {} class TestClass_0962 {} class TestClass_0963 {}
    class TestClass_0964 {} class TestClass_0965 {} class TestClass_0966 {} class TestClass_0967 {}
    class TestClass_0968 {} class TestClass_0969 {} class TestClass_0970 {} class TestClass_0971 {}
    class TestClass_0972 {} class TestClass_0973 {} class TestClass_0974 {} class TestClass_0975 {}
    class TestClass_0976 {} class TestClass_0977 {} class TestClass_0978 {} class TestClass_0979 {}
    class TestClass_0980 {} class TestClass_0981 {} class TestClass_0982 {} class TestClass_0983 {}
    class TestClass_0984 {} class TestClass_0985 {} class TestClass_0986 {} class TestClass_0987 {}
    class TestClass_0988 {} class TestClass_0989 {} class TestClass_0990 {} class TestClass_0991 {}
    class TestClass_0992 {} class TestClass_0993 {} class TestClass_0994 {} class TestClass_0995 {}
    class TestClass_0996 {} class TestClass_0997 {} class TestClass_0998 {} class TestClass_0999 {}
    class TestClass_1000 {} class TestClass_1001 {} class TestClass_1002 {} class TestClass_1003 {}
    class TestClass_1004 {} class TestClass_1005 {} class TestClass_1006 {} class TestClass_1007 {}
    class TestClass_1008 {} class TestClass_1009 {} class TestClass_1010 {} class TestClass_1011 {}
    class TestClass_1012 {} class TestClass_1013 {} class TestClass_1014 {} class TestClass_1015 {}
    class TestClass_1016 {} class TestClass_1017 {} class TestClass_1018 {} class TestClass_1019 {}
    class TestClass_1020 {} class TestClass_1021 {} class TestClass_1022 {} class TestClass_1023 {}
    class TestClass_1024 {}
}
