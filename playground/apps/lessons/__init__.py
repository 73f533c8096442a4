"""The course: lessons beside the workbench or the doctor, and who has finished which."""
