from roc_report.cli import main

main()
